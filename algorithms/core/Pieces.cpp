#include "algorithms/core/Pieces.h"

#include <algorithm>

#include "algorithms/core/Portable.h"
#include "interop/Watch.h"

namespace inventor_cuda::algorithms {

Pieces::Pieces(const DeviceProperties& device, const Dimensions& size, double instructions, int leastPerProcessor,
               int rowsPerBlock)
    : size_(size) {
  const double perProcessor =
      std::max<double>(instructionsPerProcessor / std::max(instructions, 1.0), leastPerProcessor);
  auto room = static_cast<std::int64_t>(perProcessor * device.processors);
  for (std::size_t axis = 0; axis < size.size() && size[axis] > 0; ++axis) {
    const std::int64_t longest = std::int64_t{device.maxGridSize[axis]} * (axis == 1 ? rowsPerBlock : 1);
    counts_[axis] = divideRoundingUp(size[axis], std::min(room, longest));
    room = std::max<std::int64_t>(room / size[axis], 1);
  }
}

void checkForStop(Stream stream) {
  if (Watch::current()) stream.synchronize();
  StopCheck().throwIfStopped();
}

Piece Pieces::operator[](std::int64_t index) const {
  Piece piece{};
  for (std::size_t axis = 0; axis < size_.size(); index /= counts_[axis++]) {
    // The pieces have nearly equal sizes, so that a small last one does not leave the card idle.
    const std::int64_t place = index % counts_[axis];
    const std::int64_t longer = size_[axis] % counts_[axis];
    piece.first[axis] = place * (size_[axis] / counts_[axis]) + std::min(place, longer);
    piece.size[axis] = size_[axis] / counts_[axis] + (place < longer ? 1 : 0);
  }
  return piece;
}

}  // namespace inventor_cuda::algorithms
