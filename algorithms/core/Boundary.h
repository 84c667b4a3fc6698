#pragma once

#include "algorithms/core/Portable.h"

namespace inventor_cuda::algorithms {

// clang-format off
ALSO_AS_TEXT(boundarySource,
/// What lies beyond an array's edge, as scipy.ndimage's reflect, nearest, wrap and constant.
enum class Boundary { REFLECT, NEAREST, WRAP, ZERO };

/// The index that stands in for `index` on an axis of `length` > 0, or -1 where a zero does.
template <class Index>
PORTABLE Index resolve(Index index, Index length, Boundary boundary) {
  if (index >= 0 && index < length) return index;
  if (boundary == Boundary::ZERO) return -1;
  if (boundary == Boundary::NEAREST) return index < 0 ? 0 : length - 1;
  // A reflection is symmetric about -1/2. Division is slow, and only a filter wider than the array needs it.
  const Index period = boundary == Boundary::WRAP ? length : 2 * length;
  Index place = index < 0 ? -1 - index : index;
  if (place >= period) place = place - period < period ? place - period : place % period;
  if (boundary == Boundary::WRAP) return index < 0 ? length - 1 - place : place;
  return place < length ? place : period - 1 - place;
}
)
// clang-format on

}  // namespace inventor_cuda::algorithms
