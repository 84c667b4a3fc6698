#pragma once

#include "algorithms/median/Keys.h"

namespace inventor_cuda::algorithms {

/// The keys are padded by the boundary, so that a window starts at its result's own indices.
template <class Key>
struct MedianGrid {
  PORTABLE const Key* windowAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return keys + x + y * keyStride[1] + z * keyStride[2];
  }
  PORTABLE std::int64_t resultAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return (z * size[1] + y) * size[0] + x;
  }
  PORTABLE std::int64_t windowCount() const { return window[0] * window[1] * window[2]; }

  /// Of the window's sample with this number, x fastest.
  std::int64_t offsetOf(std::int64_t sample) const {
    return sample % window[0] * keyStride[0] + sample / window[0] % window[1] * keyStride[1] +
           sample / window[0] / window[1] * keyStride[2];
  }

  const Key* keys;
  KeyWriter result;
  Dimensions size;  ///< Of the result, with x in elements.
  Dimensions keyStride;
  Dimensions window;
};

}  // namespace inventor_cuda::algorithms
