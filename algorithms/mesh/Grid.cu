#include "algorithms/core/ForEach.h"
#include "algorithms/mesh/Grid.h"

namespace inventor_cuda::algorithms {
namespace {

constexpr std::int64_t fullStripLength = 2 * bandCells + 3;

struct WriteStrips {
  PORTABLE void operator()(std::int64_t step, std::int64_t row, std::int64_t band) const {
    const std::int64_t length = 2 * lesserOf(grid.width - 1 - band * bandCells, bandCells) + 3;
    if (step >= length) return;
    const std::int64_t vertex = (row + 1 - step % 2) * grid.width + band * bandCells + step / 2;
    indices[band * (grid.height - 1) * fullStripLength + row * length + step] =
        step == length - 1 ? restartIndex : static_cast<std::uint32_t>(vertex);
  }

  Grid grid;
  std::uint32_t* indices;
};

struct WriteTexCoords {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t /*z*/) const {
    const float s = (static_cast<float>(part.origin[0] + x) + 0.5F) / static_cast<float>(grid.width);
    const float t = (static_cast<float>(part.origin[1] + y) + 0.5F) / static_cast<float>(grid.height);
    texCoords[y * part.size[0] + x] = {mirroring.x ? 1 - s : s, mirroring.y ? 1 - t : t};
  }

  Grid grid;
  Box part;
  Mirroring mirroring;
  Float2* texCoords;
};

}  // namespace

void writeGridIndices(Stream stream, Grid grid, std::uint32_t* indices) {
  forEach(stream, {fullStripLength, grid.height - 1, grid.bandCount()}, WriteStrips{grid, indices});
}

void writeGridTexCoords(Stream stream, Grid grid, const Box& part, Mirroring mirroring, Float2* texCoords) {
  forEach(stream, part.size, WriteTexCoords{grid, part, mirroring, texCoords});
}

}  // namespace inventor_cuda::algorithms
