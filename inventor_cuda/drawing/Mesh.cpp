#include "inventor_cuda/drawing/Mesh.h"

#include <algorithm>

#include "algorithms/mesh/VertexArrays.h"
#include "inventor_cuda/dataflow/Array.h"
#include "inventor_cuda/drawing/CoinVectors.h"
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
  set<algorithms::Float2>(
      TEX_COORDS, {.details = {grid.width, grid.height, (mirroring.x ? 1 : 0) + (mirroring.y ? 2 : 0)}},
      [=](Stream stream, algorithms::Float2* texCoords) {
        algorithms::writeGridTexCoords(stream, grid, {{}, {grid.width, grid.height, 1}}, mirroring, texCoords);
      });
}

void Mesh::setVectors(Part part, const Stamp& stamp, const ConstArrayView& source) {
  const auto width = static_cast<int>(itemBytes[part] / sizeof(float));
  set<float>(part, stamp,
             [=](Stream stream, float* vectors) { algorithms::writeVectors(stream, source, width, vectors); });
}

void Mesh::setPositions(const Stamp& stamp, const ConstArrayView& source) {
  set<algorithms::Float3>(POSITIONS, stamp, [source, from = origin](Stream stream, algorithms::Float3* written) {
    algorithms::writePositions(stream, source, from, written);
  });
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
  if (isForDrawing && !isFar(layout)) return layout;
  origin = algorithms::columnOf(layout.matrix, 3);
  for (int axis = 0; axis < 3; ++axis) layout.matrix[axis][3] = 0;
  return layout;
}

void Mesh::placeAs(Array& vertices) {
  // Floats gain no precision from an origin, and finding their bounds would slow down a mesh that moves.
  if (realTypeFor(vertices.layout().type) != ElementType::DOUBLE) return;
  std::array<double, 3> centre{};
  double spread = 0;
  for (int axis = 0; axis < std::min(vertices.layout().components, 3); ++axis) {
    const Statistics& finite = vertices.bounds()[axis];
    if (finite.count == 0) return;
    centre[axis] = finite.min / 2 + finite.max / 2;
    spread = std::max(spread, finite.max - finite.min);
  }
  const algorithms::Double3 middle{centre[0], centre[1], centre[2]};
  if (lengthOf(middle) > 4 * spread) origin = middle;
}

SbBox3f movedBox(const SbBox3f& box, algorithms::Double3 way) {
  return box.isEmpty() ? box : boxAround(toDouble3(box.getMin()) + way, toDouble3(box.getMax()) + way);
}

int Mesh::cornersPerPrimitive() const {
  if (primitive == Primitive::POINTS) return 1;
  return primitive == Primitive::LINES || primitive == Primitive::LINE_STRIP ? 2 : 3;
}

SbBox3f boundsOfVertices(Array& vertices) {
  const Array::Bounds& bounds = vertices.bounds();
  std::array<double, 3> low{};
  std::array<double, 3> high{};
  for (int axis = 0; axis < std::min(vertices.layout().components, 3); ++axis) {
    if (bounds[axis].count == 0) return {};
    low[axis] = bounds[axis].min;
    high[axis] = bounds[axis].max;
  }
  return boxAround({low[0], low[1], low[2]}, {high[0], high[1], high[2]});
}

}  // namespace inventor_cuda
