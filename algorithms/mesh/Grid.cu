#include "algorithms/core/ForEach.h"
#include "algorithms/mesh/Grid.h"

namespace inventor_cuda::algorithms {
namespace {

struct WriteStrips {
  PORTABLE void operator()(std::int64_t step, std::int64_t row, std::int64_t /*z*/) const {
    const std::int64_t vertex = (row + 1 - step % 2) * width + step / 2;
    indices[row * (2 * width + 1) + step] = step == 2 * width ? restartIndex : static_cast<std::uint32_t>(vertex);
  }

  std::int64_t width;
  std::uint32_t* indices;
};

struct WriteTexCoords {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t /*z*/) const {
    const float s = (static_cast<float>(x) + 0.5F) / static_cast<float>(grid.width);
    const float t = (static_cast<float>(y) + 0.5F) / static_cast<float>(grid.height);
    texCoords[y * grid.width + x] = {mirroring.x ? 1 - s : s, mirroring.y ? 1 - t : t};
  }

  Grid grid;
  Mirroring mirroring;
  Float2* texCoords;
};

}  // namespace

void writeGridIndices(Stream stream, Grid grid, std::uint32_t* indices) {
  if (grid.indexCount() > 0)
    forEach(stream, {2 * grid.width + 1, grid.height - 1, 1}, WriteStrips{grid.width, indices});
}

void writeGridTexCoords(Stream stream, Grid grid, Mirroring mirroring, Float2* texCoords) {
  forEach(stream, {grid.width, grid.height, 1}, WriteTexCoords{grid, mirroring, texCoords});
}

}  // namespace inventor_cuda::algorithms
