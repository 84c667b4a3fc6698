#pragma once

#include "algorithms/core/Portable.h"

/// The text that comes before the user's. Both NVRTC and the system's compiler take it.
namespace inventor_cuda::algorithms::source {

// clang-format off
ALSO_AS_TEXT(faultSource,
/// The first access out of bounds. Later ones go to `sink`.
struct alignas(32) Fault {
  char sink[64];  // NOLINT(modernize-avoid-c-arrays): NVRTC has no std::array.
  int isSet;
  int array;  ///< An input, or -1 for the result.
  long long index;
  long long size;
  long long x;
  long long y;
  long long z;
};
)
// clang-format on

/// What both a body and a __global__ function need. faultSource must come before it.
extern const char* const commonPrelude;

/// Vectors, complex numbers and functions on them, for a body.
extern const char* const mathPrelude;

/// A body's inputs. It expects mathPrelude, boundarySource, and `Index`, `boundary` and `isChecked` in namespace ivc.
extern const char* const inputPrelude;

/// The arrays of a __global__ function.
extern const char* const pointerPrelude;

}  // namespace inventor_cuda::algorithms::source
