#pragma once

#include <array>
#include <cstdint>

#include "interop/ArrayView.h"

namespace inventor_cuda::algorithms {

/// The measures of a grid's samples in the world. Axes of length 1 do not count, so an image has areas and perimeters.
///
/// A surface follows from how often lines cross it, by Crofton's formula. The lines go through the samples in the
/// directions of the 13 neighbours that come before one.
struct GridMeasure {
  static constexpr int directionCount = 13;
  static constexpr std::array<int, 3> directionOf(int index) {
    return {index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1};
  }

  GridMeasure() = default;
  /// Throws if the matrix leaves a sample no size.
  explicit GridMeasure(const Layout& layout);

  int rank = 0;
  double sampleSize = 0;
  /// Whole numbers, so that their sums are exact. A sample adds a direction's weight to the surface if its neighbour in
  /// that direction has another label.
  std::array<std::uint32_t, directionCount> weights{};
  double surfacePerWeight = 0;
};

}  // namespace inventor_cuda::algorithms
