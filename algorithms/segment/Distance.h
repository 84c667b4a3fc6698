#pragma once

#include <array>

#include "algorithms/segment/BitMask.h"

namespace inventor_cuda::algorithms {

/// The exact Euclidean distance to the nearest sample outside a mask, or infinity if there is none. The passes go along
/// x, y and z. Along y and z, lines with a distant border use the lower envelope of parabolas.
struct DistanceTask {
  /// The steps along the axes, which are at right angles.
  std::array<double, 3> spacing{1, 1, 1};
  /// If true, samples outside the mask get minus their distance to the nearest sample inside.
  bool isSigned = false;
  /// The axes to process in this call. If `firstAxis` is above 0, the source is the result of the earlier axes.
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
