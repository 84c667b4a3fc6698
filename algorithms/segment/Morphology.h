#pragma once

#include <array>
#include <vector>

#include "algorithms/segment/BitMask.h"

namespace inventor_cuda::algorithms {

enum class MorphologyOperation { ERODE, DILATE, OPEN, CLOSE, TOP_HAT, BLACK_HAT };

struct Footprint {
  /// The most rows along x that a ball may have.
  static constexpr std::int64_t mostRows = 1 << 18;

  /// The reach in whole samples. A radius that falls short of a sample only by rounding still reaches it.
  std::int64_t reachAlong(int axis, std::int64_t length) const;

  bool isBall = true;
  std::array<double, 3> radius{};  ///< In samples.
};

struct MorphologyWorkspace {
  std::array<BitMask, 3> bits;
  std::array<Buffer, 2> arrays;
  std::vector<std::array<int, 2>> uploadedRows;
  Buffer rows;
};

std::size_t morphologyWorkBytes(const Layout& layout, MorphologyOperation operation);

/// Grey morphology of each component of a real array, with mirrored edges. NaN is ignored. For a source of bytes, the
/// call waits for the device to learn whether the source is a mask.
void morphology(Stream stream, MorphologyOperation operation, const Footprint& footprint, const ConstArrayView& source,
                const ArrayView& result, MorphologyWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
