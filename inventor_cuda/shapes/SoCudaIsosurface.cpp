#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/SoCudaIsosurface.h>

#include "algorithms/isosurface/Isosurface.h"
#include "algorithms/isosurface/LabelSurfaces.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/core/NodeFields.h"
#include "inventor_cuda/drawing/Coloring.h"
#include "inventor_cuda/drawing/Mesh.h"
#include "inventor_cuda/drawing/Samples.h"

using namespace inventor_cuda;
using namespace inventor_cuda::algorithms;

namespace {

template <class Surface>
struct Extraction {
  /// The positions are written for this only if it is asked for.
  SbBox3f bounds(Context& context, std::uint64_t version, std::int64_t room) {
    if (positions.version() != version) {
      const Layout layout{ElementType::FLOAT, {surface.vertexCount(), 1, 1}, 3};
      const ArrayView memory = positions.allocate(context, layout, version, room);
      surface.writePositions(context.stream(), static_cast<Float3*>(memory.data));
    }
    return boundsOfVertices(positions);
  }

  void fill(Mesh& mesh, Memo& run) {
    const Mesh::Stamp stamp{run.version()};
    mesh.primitive = Mesh::Primitive::TRIANGLES;
    mesh.vertexCount = surface.vertexCount();
    mesh.indexCount = 3 * surface.triangleCount();
    mesh.set<Float3>(Mesh::POSITIONS, stamp, std::bind_front(&Surface::writePositions, &surface));
    mesh.set<Float3>(Mesh::NORMALS, stamp, std::bind_front(&Surface::writeNormals, &surface));
    mesh.set<std::uint32_t>(Mesh::INDICES, stamp, std::bind_front(&Surface::writeIndices, &surface));
    mesh.bounds = [this, &run, stamp, origin = mesh.origin, room = mesh.vertexCapacity] {
      return movedBox(bounds(run.context(), stamp.version, room), origin);
    };
    mesh.isTwoSided = true;
  }

  Surface surface;
  Array positions;
};

void describeLabels(Mesh& mesh, Memo& run, Array& labels, const Layout& layout, const SoCudaColorMap* map) {
  auto& extraction = Evaluation(run).state<Extraction<LabelSurfaces>>();
  LabelSurfaces& surfaces = extraction.surface;
  surfaces.extract(run.context().stream(), {labels.view().data, layout});
  extraction.fill(mesh, run);
  auto& coloring = Evaluation(run).state<Coloring>();
  coloring.update(labels, map, ruleOf(map));
  mesh.set<Rgba>(Mesh::COLORS, {run.version()}, [&surfaces, colors = coloring.colors()](Stream stream, Rgba* written) {
    surfaces.writeColors(stream, colors, written);
  });
  mesh.isTranslucent = coloring.isTranslucent();
  mesh.labels = {layout.type, std::bind_front(&LabelSurfaces::writeLabels, &surfaces)};
  mesh.sampled = labels.view();
  mesh.sampleOf = [&surfaces](Stream stream, const Hit& hit) { return surfaces.sampleOf(stream, hit.nearestVertex); };
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaIsosurface, SoCudaMeshShape)

SoCudaIsosurface::SoCudaIsosurface() {
  SO_NODE_CONSTRUCTOR(SoCudaIsosurface);
  SO_CUDA_ADD_FIELD(input, (nullptr), "A volume of one component");
  SO_CUDA_ADD_FIELD(colorMap, (nullptr),
                    "An SoCudaColorMap for labels; with the map LABELS any array is taken for labels");
  SO_CUDA_ADD_FIELD(level, (0), "The value on the surface; until it is set, midway between the least and the greatest",
                    .range = {{-INFINITY, INFINITY}}, .span = FieldInfo::Span::VALUES);
  SO_CUDA_ADD_FIELD(capped, (FALSE), "Closes the surface at the volume's sides, as printing and meshing need");
}

Mesh SoCudaIsosurface::describe(Memo& run, bool isForDrawing) const {
  Array& values = isForDrawing ? run.inputToDraw(input) : run.input(input);
  requireOneComponent(values.layout(), input);
  const Matrix toIndices = toIndicesOf(values.layout(), input);
  const auto range = [&] { return values.bounds()[0]; };
  const auto* map = settingsIn<SoCudaColorMap>(colorMap);
  Mesh mesh;
  const Layout layout = mesh.placeAs(values.layout(), isForDrawing);
  const bool areLabels = !isSet(level) && holdsLabels(layout, map);
  const bool isMask = areLabels && !layout.description.isOfRegions && range().min == 0 && range().max == 1;
  if (areLabels && !isMask) {
    describeLabels(mesh, run, values, layout, map);
    return mesh;
  }

  const double cut = isSet(level) ? level.getExact()[0] : range().min / 2 + range().max / 2;
  // With no sample below the level, caps would make a box of the whole volume.
  const bool isCapped = (isSet(capped) ? capped.getValue() == TRUE : isMask) && range().min < cut;
  auto& extraction = Evaluation(run).state<Extraction<Isosurface>>();
  extraction.surface.extract(run.context().stream(), {values.view().data, layout}, cut, isCapped);
  mesh.vertexCapacity = extraction.surface.vertexRoom();
  mesh.indexCapacity = 3 * extraction.surface.triangleRoom();
  extraction.fill(mesh, run);
  mesh.sampleNearHits(values.view(), toIndices);
  return mesh;
}
