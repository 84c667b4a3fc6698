#pragma once

#include <array>

#include "algorithms/segment/BitMask.h"

namespace inventor_cuda::algorithms {

/// The exact Euclidean distance to the nearest sample outside a mask, or infinity if there is none.
/// It goes along x, and then along y and z, by the lower envelope of parabolas in the lines where a border is far.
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

std::size_t distanceWorkBytes(const Dimensions& size, bool isHost);

/// The result is FLOAT. `scratch` is a work area that is free again afterwards.
void distance(Stream stream, const DistanceTask& task, const ConstArrayView& source, const ArrayView& result,
              DistanceWorkspace& workspace, Buffer& scratch);

}  // namespace inventor_cuda::algorithms
