#pragma once

#include <cstdint>

#include "algorithms/color/Colorize.h"
#include "algorithms/mesh/Vectors.h"

namespace inventor_cuda::algorithms {

/// Ends a triangle strip.
inline constexpr std::uint32_t restartIndex = 0xffffffff;

/// A grid is drawn in bands this many cells wide, so that a GPU still has a row's vertices when the next row needs
/// them.
inline constexpr std::int64_t bandCells = 6;

/// Vertices in rows, joined to their neighbours.
struct Grid {
  std::int64_t width = 0;
  std::int64_t height = 0;

  std::int64_t vertexCount() const { return width * height; }
  std::int64_t bandCount() const { return width > 1 ? divideRoundingUp(width - 1, bandCells) : 0; }
  std::int64_t indexCount() const {
    return width > 1 && height > 1 ? (2 * (width - 1) + 3 * bandCount()) * (height - 1) : 0;
  }
};

/// A strip for each row of each band, counter-clockwise when x runs to the right and y upwards.
void writeGridIndices(Stream stream, Grid grid, std::uint32_t* indices);

/// Puts the vertices of `part` at the centres of the texels of an image of the grid's size.
void writeGridTexCoords(Stream stream, Grid grid, const Box& part, Mirroring mirroring, Float2* texCoords);

}  // namespace inventor_cuda::algorithms
