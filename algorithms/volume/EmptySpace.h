#pragma once

#include <cstdint>

#include "algorithms/volume/Transfer.h"
#include "algorithms/volume/VolumeTexture.h"

namespace inventor_cuda::algorithms {

/// The data that lets a ray skip empty space. A cell reaches from its first sample to the next cell's first.
struct CellMap {
  CellGrid grid;
  const float* peaks = nullptr;              ///< No level in the cell is higher.
  const std::uint8_t* clearances = nullptr;  ///< The chessboard distance to the nearest visible cell, up to a limit.
};

class EmptySpace {
 public:
  void find(Stream stream, const VolumeTexture& levels, Rescaling rescaling, const TransferTable& table);

  const CellMap& map() const { return map_; }

 private:
  CellMap map_;
  Buffer peaks_;
  Buffer clearances_;
  Buffer scratch_;
};

}  // namespace inventor_cuda::algorithms
