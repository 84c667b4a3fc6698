#pragma once

#include <cstdint>

#include "algorithms/color/Colorize.h"
#include "algorithms/mesh/Vectors.h"

namespace inventor_cuda::algorithms {

/// Ends a triangle strip.
inline constexpr std::uint32_t restartIndex = 0xffffffff;

/// Vertices in rows, joined to their neighbours.
struct Grid {
  std::int64_t width = 0;
  std::int64_t height = 0;

  std::int64_t vertexCount() const { return width * height; }
  std::int64_t indexCount() const { return width > 1 && height > 1 ? (2 * width + 1) * (height - 1) : 0; }
};

/// A strip for each row of cells, counter-clockwise when x runs to the right and y upwards.
void writeGridIndices(Stream stream, Grid grid, std::uint32_t* indices);

/// Puts the vertices at the centres of the texels of an image of the grid's size.
void writeGridTexCoords(Stream stream, Grid grid, Mirroring mirroring, Float2* texCoords);

}  // namespace inventor_cuda::algorithms
