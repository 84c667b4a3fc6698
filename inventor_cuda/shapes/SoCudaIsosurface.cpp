#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/SoCudaIsosurface.h>

#include "algorithms/isosurface/Isosurface.h"
#include "inventor_cuda/core/Evaluator.h"
#include "inventor_cuda/core/NodeFields.h"
#include "inventor_cuda/drawing/Mesh.h"
#include "inventor_cuda/drawing/Samples.h"

using namespace inventor_cuda;
using namespace inventor_cuda::algorithms;

namespace {

struct Extraction {
  /// The positions are written for this only if it is asked for.
  SbBox3f bounds(Context& context, std::uint64_t version) {
    if (positions.version() != version) {
      const Layout layout{ElementType::FLOAT, {surface.vertexCount(), 1, 1}, 3};
      const ArrayView memory = positions.allocate(context, layout, version, surface.vertexRoom());
      surface.writePositions(context.stream(), static_cast<Float3*>(memory.data));
    }
    return boundsOfVertices(positions);
  }

  Isosurface surface;
  Array positions;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaIsosurface, SoCudaMeshShape)

SoCudaIsosurface::SoCudaIsosurface() {
  SO_NODE_CONSTRUCTOR(SoCudaIsosurface);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(level, (0));
  SO_NODE_ADD_FIELD(capped, (FALSE));
}

Mesh SoCudaIsosurface::describe(Evaluator& run, bool isForDrawing) const {
  if (std::isnan(level.getValue())) throw FieldError(level, "it must be a number");
  Array& values = run.input(input);
  requireOneComponent(values.layout(), input);
  const Matrix toIndices = toIndicesOf(values.layout(), input);
  const auto range = [&] { return values.bounds()[0]; };
  const double cut = isSet(level) ? level.getExact()[0] : range().min / 2 + range().max / 2;
  // With no sample below the level, caps would make a box of the whole volume.
  const bool isCapped = capped.getValue() && range().min < cut;

  auto& extraction = Evaluation(run).state<Extraction>();
  Isosurface& surface = extraction.surface;
  Mesh mesh;
  surface.extract(run.context().stream(), {values.view().data, mesh.placeAs(values.layout(), isForDrawing)}, cut,
                  isCapped);
  const Mesh::Stamp stamp{run.version()};

  mesh.primitive = Mesh::Primitive::TRIANGLES;
  mesh.vertexCount = surface.vertexCount();
  mesh.indexCount = 3 * surface.triangleCount();
  mesh.vertexCapacity = surface.vertexRoom();
  mesh.indexCapacity = 3 * surface.triangleRoom();
  mesh.set<Float3>(Mesh::POSITIONS, stamp, std::bind_front(&Isosurface::writePositions, &surface));
  mesh.set<Float3>(Mesh::NORMALS, stamp, std::bind_front(&Isosurface::writeNormals, &surface));
  mesh.set<std::uint32_t>(Mesh::INDICES, stamp, std::bind_front(&Isosurface::writeIndices, &surface));
  mesh.bounds = [&extraction, &run, stamp] { return extraction.bounds(run.context(), stamp.version); };
  mesh.sampleNearHits(values.view(), toIndices);
  mesh.isTwoSided = true;
  return mesh;
}
