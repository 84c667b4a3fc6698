#include <fmt/format.h>
#include <inventor_cuda/SoCudaCustomShape.h>

#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/drawing/Mesh.h"

using namespace inventor_cuda;

static_assert(SoCudaCustomShape::Geometry::TRIANGLES == static_cast<int>(Mesh::Primitive::TRIANGLES));

SO_CUDA_NODE_ABSTRACT_SOURCE(SoCudaCustomShape, SoCudaMeshShape)

SoCudaCustomShape::SoCudaCustomShape() { SO_NODE_CONSTRUCTOR(SoCudaCustomShape); }

Mesh SoCudaCustomShape::describe(Memo& run, bool /*isForDrawing*/) const {
  Evaluation evaluation(run);
  const Geometry geometry = build(evaluation);
  Context& context = run.context();
  Mesh mesh;
  if (geometry.vertexCount <= 0) return mesh;
  if (!geometry.positions) throw Error("build() has given vertices with no function for their positions");
  if (geometry.indexCount > 0 && !geometry.indices)
    throw Error("build() has given a count of indices with no function for them");

  const Mesh::Stamp stamp{run.version()};
  mesh.primitive = static_cast<Mesh::Primitive>(geometry.primitive);
  mesh.vertexCount = geometry.vertexCount;
  mesh.indexCount = geometry.indexCount;
  mesh.isTranslucent = geometry.isTranslucent;
  mesh.set<float>(Mesh::POSITIONS, stamp, geometry.positions);
  if (geometry.normals) mesh.set<float>(Mesh::NORMALS, stamp, geometry.normals);
  if (geometry.colors) mesh.set<std::uint8_t>(Mesh::COLORS, stamp, geometry.colors);
  if (geometry.indices) mesh.set<std::uint32_t>(Mesh::INDICES, stamp, geometry.indices);
  if (mesh.cornerCount() < 0 || (!mesh.isStrip() && mesh.cornerCount() % mesh.cornersPerPrimitive() != 0))
    throw Error(fmt::format("build() has given {} corners, which is no multiple of {}", mesh.cornerCount(),
                            mesh.cornersPerPrimitive()));

  const Layout layout{ElementType::FLOAT, {geometry.vertexCount, 1, 1}, 3};
  mesh.bounds = [&context, layout, write = geometry.positions, box = geometry.bounds]() mutable {
    if (box) return *box;
    Array vertices;
    write(context.stream(), static_cast<float*>(vertices.allocate(context, layout, 1, 0).data));
    return box.emplace(boundsOfVertices(vertices));
  };
  return mesh;
}
