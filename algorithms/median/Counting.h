#pragma once

#include "algorithms/median/MedianGrid.h"
#include "interop/Stream.h"

/// Medians of 8 and 16 bits, from a histogram that slides with the window (Huang, 1979). A step costs two of the
/// window's faces, and not its volume.
namespace inventor_cuda::algorithms {

/// A grid, seen from the axis that the window slides along.
struct SlidingGrid {
  /// The window slides along its longest side. In a tie, x is chosen if `prefersX`, and otherwise the last axis.
  SlidingGrid(const MedianGrid<std::int32_t>& whole, bool prefersX);

  MedianGrid<std::int32_t> grid;
  int along = 0;
  int first = 0;  ///< The other two axes.
  int second = 0;
  std::int32_t lowest;  ///< The lowest value of the element type.
};

void countOnHost(const SlidingGrid& sliding);
void countOnCuda(Stream stream, const SlidingGrid& sliding);

}  // namespace inventor_cuda::algorithms
