#pragma once

#include <array>
#include <cstdint>

namespace inventor_cuda::algorithms {

/// The triangles in one cell. Corner x + 2 y + 4 z is at (x, y, z), and edge 8 axis + corner runs from that corner
/// along that axis. They turn counter-clockwise when seen from the corners that are outside.
struct CubeCase {
  std::uint8_t triangleCount = 0;
  std::array<std::uint8_t, 15> edges{};
};

/// Indexed by the bit mask of the corners that are inside.
using CubeCases = std::array<CubeCase, 256>;

/// Two cells agree on the contour in the face that they share, and no other triangle edge lies in that face. So each
/// edge of a surface has two triangles.
const CubeCases& cubeCases();

}  // namespace inventor_cuda::algorithms
