#include "inventor_cuda/drawing/Mesh.h"

namespace inventor_cuda {

void Mesh::setGrid(algorithms::Grid grid, algorithms::Mirroring mirroring) {
  primitive = Primitive::TRIANGLE_STRIPS;
  vertexCount = grid.vertexCount();
  indexCount = grid.indexCount();
  gridTriangles = indexCount > 0 ? 2 * (grid.width - 1) * (grid.height - 1) : 0;
  set<std::uint32_t>(INDICES, {.details = {grid.width, grid.height}}, [=](Stream stream, std::uint32_t* indices) {
    algorithms::writeGridIndices(stream, grid, indices);
  });
  set<algorithms::Float2>(TEX_COORDS,
                          {.details = {grid.width, grid.height, (mirroring.x ? 1 : 0) + (mirroring.y ? 2 : 0)}},
                          [=](Stream stream, algorithms::Float2* texCoords) {
                            algorithms::writeGridTexCoords(stream, grid, mirroring, texCoords);
                          });
}

}  // namespace inventor_cuda
