#pragma once

#include <cstdint>

#include "algorithms/median/MedianGrid.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// For the usual squares and cubes, whose neighbouring windows share most of their sorting. Returns false for others.
bool selectInTiles(Stream stream, const MedianGrid<std::int32_t>& grid);

}  // namespace inventor_cuda::algorithms
