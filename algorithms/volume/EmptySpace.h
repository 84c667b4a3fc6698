#pragma once

#include <cstdint>

#include "algorithms/volume/Levels.h"
#include "algorithms/volume/Transfer.h"

namespace inventor_cuda::algorithms {

/// What a ray may pass over. A brick reaches from its first sample to the next brick's first.
struct BrickMap {
  BrickGrid grid;
  const float* peaks = nullptr;              ///< No level in the brick is higher.
  const std::uint8_t* clearances = nullptr;  ///< Every brick that is fewer away along each axis is transparent.
};

class EmptySpace {
 public:
  void find(Stream stream, const Levels& levels, const TransferTable& table);

  const BrickMap& map() const { return map_; }

 private:
  BrickMap map_;
  Buffer peaks_;
  Buffer clearances_;
  Buffer scratch_;
};

}  // namespace inventor_cuda::algorithms
