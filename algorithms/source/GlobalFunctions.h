#pragma once

#include <string>
#include <vector>

namespace inventor_cuda::algorithms::source {

/// A part of the text.
struct Span {
  std::size_t start = 0;
  std::size_t size = 0;
};

/// The head of a __global__ function's definition.
struct GlobalFunction {
  struct Parameter {
    std::string name;
    Span type;
    std::string pointee;  ///< Empty unless it is a pointer.
  };

  std::string name;
  int line = 0;
  std::vector<Parameter> parameters;
  std::string launchBounds;  ///< The whole `__launch_bounds__(...)` text, or empty.
};

/// A user's CUDA C++ as prepared for NVRTC. Line numbers are unchanged.
struct Outline {
  /// The __global__ functions have become __device__ functions, which a kernel of ours calls. Includes of common CUDA
  /// and C headers are blanked out, since they are not needed here.
  std::string text;
  std::vector<GlobalFunction> functions;
};

/// Throws a SourceError for any other header, which NVRTC would not find and the cache would not follow.
Outline outlineOf(const std::string& text);

}  // namespace inventor_cuda::algorithms::source
