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

/// Splits a grid of work into short launches, because a card that drives a display kills a launch, and its context,
/// after a few seconds. No piece exceeds the device's largest grid.
class Pieces {
 public:
  /// The work for one multiprocessor in one launch: about 50 ms on the slowest card.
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

/// Call this between two pieces. Under a Watch it waits for the queued pieces, and throws if the work was stopped.
void checkForStop(Stream stream);

/// The cost of one arithmetic instruction, counted in float instructions.
inline double arithmeticCost(const DeviceProperties& device, bool isDouble) {
  return isDouble ? device.floatsPerDouble : 1;
}

}  // namespace inventor_cuda::algorithms
