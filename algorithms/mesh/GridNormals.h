#pragma once

#include "algorithms/mesh/Grid.h"

namespace inventor_cuda::algorithms {

/// Normals from central differences, one-sided at the edges and beside holes.
/// `surface.vertexAt(x, y)` gives a vertex, which is not finite in a hole.
template <class Surface>
struct GridNormals {
  PORTABLE Float3 at(std::int64_t x, std::int64_t y) const {
    const Float3 centre = surface.vertexAt(x, y);
    const Float3 alongX = neighbour(x + 1, y, centre) - neighbour(x - 1, y, centre);
    const Float3 alongY = neighbour(x, y + 1, centre) - neighbour(x, y - 1, centre);
    return normalOf(alongX, alongY) * sign;
  }

  PORTABLE Float3 neighbour(std::int64_t x, std::int64_t y, Float3 centre) const {
    if (x < 0 || y < 0 || x >= grid.width || y >= grid.height) return centre;
    const Float3 vertex = surface.vertexAt(x, y);
    return isFinite(vertex) ? vertex : centre;
  }

  Surface surface;
  Grid grid;
  float sign;
};

}  // namespace inventor_cuda::algorithms
