#pragma once

#include <cstdint>

#include "interop/ArrayView.h"
#include "interop/DeviceProperties.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// The items of one launch.
struct Piece {
  Dimensions first;
  Dimensions size;
};

/// Cuts a grid of work into launches. A card that drives a display ends a launch after a few seconds, and the context
/// with it. No piece is longer than a grid may be.
class Pieces {
 public:
  /// What one multiprocessor gets in a launch: about 50 ms of work for the slowest.
  static constexpr double instructionsPerProcessor = 0x1p32;

  /// `instructions` is a rough count for one item. With fewer than `leastPerProcessor` items a launch would only leave
  /// the card idle, and be no shorter.
  Pieces(const DeviceProperties& device, const Dimensions& size, double instructions, int leastPerProcessor = 1,
         int rowsPerBlock = 1);

  std::int64_t count() const { return counts_[0] * counts_[1] * counts_[2]; }
  Piece operator[](std::int64_t index) const;

 private:
  Dimensions size_;
  Dimensions counts_{};
};

/// Between two pieces. Under a Watch it waits for those in the queue, and throws if the work is to stop.
void pace(Stream stream);

/// How many instructions one of arithmetic counts as.
inline double arithmeticCost(const DeviceProperties& device, bool isDouble) {
  return isDouble ? device.floatsPerDouble : 1;
}

}  // namespace inventor_cuda::algorithms
