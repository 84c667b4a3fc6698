#pragma once

#include <array>

#include "algorithms/segment/BitMask.h"

namespace inventor_cuda::algorithms {

/// The exact Euclidean distance to the nearest sample outside a mask, or infinity if there is none.
/// It goes along x, and then finds the lower envelope of parabolas along y and z.
struct DistanceTask {
  /// The steps along the axes, which are at right angles.
  std::array<double, 3> spacing{1, 1, 1};
  /// If so, those outside get minus their distance to the nearest inside.
  bool isSigned = false;
  /// The axes to go along now. After 0 the source is no mask, but the result of the axes before.
  int firstAxis = 0;
  int lastAxis = 2;
};

struct DistanceWorkspace {
  BitMask bits;
  Buffer changes;
};

std::size_t distanceWorkBytes(const Dimensions& size);

/// The result is FLOAT. `stacks` is a work area that is free again afterwards.
void distance(Stream stream, const DistanceTask& task, const ConstArrayView& source, const ArrayView& result,
              DistanceWorkspace& workspace, Buffer& stacks);

}  // namespace inventor_cuda::algorithms
