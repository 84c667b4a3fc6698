#include "inventor_cuda/drawing/Mesh.h"

#include <algorithm>
#include <utility>

#include "algorithms/mesh/VertexArrays.h"
#include "inventor_cuda/core/Array.h"
#include "inventor_cuda/drawing/Samples.h"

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

void Mesh::setVectors(Part part, const Stamp& stamp, const ConstArrayView& source) {
  const auto width = static_cast<int>(itemBytes[part] / sizeof(float));
  set<float>(part, stamp,
             [=](Stream stream, float* vectors) { algorithms::writeVectors(stream, source, width, vectors); });
}

void Mesh::setPositions(const Stamp& stamp, const ConstArrayView& source) {
  setVectors(POSITIONS, stamp, source);
  positions = source;
  world = source.layout.description.world;
  vertexCount = source.layout.sampleCount();
}

void Mesh::sampleNearHits(const ConstArrayView& volume, const Matrix& toIndices) {
  sampled = volume;
  sampleOf = [size = volume.layout.dimensions, toIndices](Stream /*stream*/, const algorithms::Hit& hit) {
    return sampleNearest(size, movedBy(toIndices, hit.point.as<double>()));
  };
}

Layout Mesh::placeAs(Layout layout, bool isForDrawing) {
  world = layout.description.world;
  for (int axis = 0; axis < 3 && !isForDrawing; ++axis) origin[axis] = std::exchange(layout.matrix[axis][3], 0);
  return layout;
}

int Mesh::cornersPerPrimitive() const {
  if (primitive == Primitive::POINTS) return 1;
  return primitive == Primitive::LINES || primitive == Primitive::LINE_STRIP ? 2 : 3;
}

SbBox3f boundsOfVertices(Array& vertices) {
  const Array::Bounds& bounds = vertices.bounds();
  SbBox3f box(0, 0, 0, 0, 0, 0);
  for (int axis = 0; axis < std::min(vertices.layout().components, 3); ++axis) {
    if (bounds[axis].count == 0) return {};
    box.getMin()[axis] = static_cast<float>(bounds[axis].min);
    box.getMax()[axis] = static_cast<float>(bounds[axis].max);
  }
  return box;
}

}  // namespace inventor_cuda
