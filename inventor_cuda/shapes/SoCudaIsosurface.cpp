#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/SoCudaIsosurface.h>

#include <variant>

#include "algorithms/isosurface/Isosurface.h"
#include "algorithms/isosurface/LabelSurfaces.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/dataflow/Summaries.h"
#include "inventor_cuda/drawing/Coloring.h"
#include "inventor_cuda/drawing/LargeInput.h"
#include "inventor_cuda/drawing/Mesh.h"
#include "inventor_cuda/drawing/Samples.h"
#include "inventor_cuda/drawing/TiledSurface.h"

using namespace inventor_cuda;
using namespace inventor_cuda::algorithms;

namespace {

/// Whether a step's result and `bytes` more fit the budget, when `heldBytes` of `bytes` are allocated already.
bool fitsWith(const dataflow::Step& step, std::size_t bytes, std::size_t heldBytes) {
  const auto cache = dataflow::Cache::shared();
  // While this pointer holds the result, its memory does not count as room.
  const std::shared_ptr<Array> result = cache->find(step);
  return (result ? 0 : step.layout.byteCount()) + bytes - std::min(bytes, heldBytes) <= cache->roomOn(*step.context);
}

/// A surface of an input that is held whole.
template <class Surface>
struct Extraction {
  /// Returns false if the lists do not fit beside the copies of the mesh that are made from them.
  bool list(const dataflow::Step& step, bool isForDrawing) {
    const std::size_t mesh = meshBytes(surface.counts());
    // A pick's copy is temporary. The positions for the bounds stay, and so does a copy on its way to OpenGL.
    const std::size_t copies = step.context->glSharing() ? mesh / 2 : 2 * mesh;
    const std::size_t staying = surface.listBytes() + (isForDrawing ? copies : 0);
    if (!fitsWith(step, staying + mesh, std::exchange(heldBytes, staying))) return false;
    surface.list(step.context->stream());
    return true;
  }

  /// The positions are written only when the bounds are asked for.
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
  std::size_t heldBytes = 0;
};

/// Only one kind is kept, so that the memory of the others is free.
struct Extractions {
  template <class Kind>
  Kind& as() {
    Kind* const kept = std::get_if<Kind>(&any);
    return kept ? *kept : any.emplace<Kind>();
  }

  std::variant<std::monostate, Extraction<Isosurface>, Extraction<LabelSurfaces>, TiledSurface> any;
  std::size_t countingBytes = 0;
};

/// Makes the node's mesh, from the whole input or from tiles.
class SurfaceMaker {
 public:
  SurfaceMaker(const SoCudaIsosurface& node, Memo& run, dataflow::StepPtr step, bool isForDrawing)
      : node_(&node),
        run_(&run),
        step_(std::move(step)),
        toIndices_(toIndicesOf(step_->layout, node.input)),
        map_(settingsIn<SoCudaColorMap>(node.colorMap)),
        layout_(mesh_.placeAs(step_->layout, isForDrawing)),
        kept_(&Evaluation(run).state<Extractions>()),
        isForDrawing_(isForDrawing) {}

  Mesh make() {
    const std::size_t bytes = NumberedSurface::countingBytes(layout_.dimensions);
    if (!fitsWith(*step_, bytes, kept_->countingBytes)) {
      kept_->as<std::monostate>();
      kept_->countingBytes = 0;
      if (!fitsWith(*step_, bytes, 0)) return fromLargeInput();
    }
    Array& values = run_->input(node_->input, step_);
    const SurfaceRule rule = ruleFor([&] { return values.bounds()[0]; });
    kept_->countingBytes = bytes;
    if (rule.isOfLabels ? fillWithLabels(values) : fillWithLevel(values, rule)) return std::move(mesh_);
    return fromTiles(extractTiles(values, rule));
  }

 private:
  /// Calls `range` only if the rule depends on it, since that may cost a pass.
  SurfaceRule ruleFor(const std::function<Statistics()>& range) const {
    const bool areLabels = !isSet(node_->level) && !isSet(node_->deviations) && holdsLabels(layout_, map_);
    const bool isMask = areLabels && !layout_.description.isOfRegions && range().min == 0 && range().max == 1;
    if (areLabels && !isMask) return {.isOfLabels = true, .isCapped = true};
    const double cut = isSet(node_->deviations) ? range().mean + asTyped(node_->deviations.getValue()) * range().stddev
                       : isSet(node_->level)    ? node_->level.getExact()[0]
                                                : range().min / 2 + range().max / 2;
    // With no sample below the level, caps would make a box of the whole volume.
    return {.isCapped = (isSet(node_->capped) ? node_->capped.getValue() == TRUE : isMask) && range().min < cut,
            .level = cut};
  }

  const Colors& colorsFor(Array& labels) {
    ScaleRule scale = ruleOf(map_);
    // A cycle of colours needs no range, which would cost a pass.
    scale.followsData &= !isColoredAsLabels(layout_, map_);
    auto& coloring = Evaluation(*run_).state<Coloring>();
    coloring.update(labels, map_, scale);
    mesh_.isTranslucent = coloring.isTranslucent();
    return coloring.colors();
  }

  bool fillWithLevel(Array& values, const SurfaceRule& rule) {
    auto& extraction = kept_->as<Extraction<Isosurface>>();
    extraction.surface.count(run_->context().stream(), {values.view().data, layout_}, rule.level, rule.isCapped);
    if (!extraction.list(*step_, isForDrawing_)) return false;
    mesh_.vertexCapacity = extraction.surface.vertexRoom();
    mesh_.indexCapacity = 3 * extraction.surface.triangleRoom();
    extraction.fill(mesh_, *run_);
    mesh_.sampleNearHits(values.view(), toIndices_);
    return true;
  }

  bool fillWithLabels(Array& labels) {
    auto& extraction = kept_->as<Extraction<LabelSurfaces>>();
    LabelSurfaces& surfaces = extraction.surface;
    surfaces.count(run_->context().stream(), {labels.view().data, layout_});
    if (!extraction.list(*step_, isForDrawing_)) return false;
    extraction.fill(mesh_, *run_);
    mesh_.set<Rgba>(Mesh::COLORS, {run_->version()},
                    [&surfaces, colors = colorsFor(labels)](Stream stream, Rgba* written) {
                      surfaces.writeColors(stream, colors, written);
                    });
    mesh_.labels = {layout_.type, {.write = std::bind_front(&LabelSurfaces::writeLabels, &surfaces)}};
    mesh_.sampled = labels.view();
    mesh_.sampleOf = [&surfaces, size = layout_.dimensions](Stream stream, const Hit& hit) {
      return surfaces.samplesOf(stream, hit.nearestVertex, 1, size)[0];
    };
    return true;
  }

  Mesh fromLargeInput() {
    Array standIn;
    standIn.standIn(*step_->context, step_->layout, step_->key.shortened(), [&] { return dataflow::boundsOf(*step_); });
    if (step_->bounds || isSet(node_->deviations) || (!isSet(node_->level) && !holdsLabels(layout_, map_)))
      return fromTiles(extractTiles(standIn, ruleFor([&] { return standIn.bounds()[0]; })));

    // The range only decides between rules. Guessing it, and checking during extraction, nearly always saves a pass.
    Statistics likely;
    likely.min = isSet(node_->level) ? -HUGE_VAL : 0;
    likely.max = layout_.type == ElementType::UINT8 ? 1 : 2;
    const SurfaceRule guessed = ruleFor([&] { return likely; });
    const TiledSurface& surface = extractTiles(standIn, guessed);
    const SurfaceRule rule = ruleFor([&] { return surface.range(); });
    return fromTiles(rule == guessed ? surface : extractTiles(standIn, rule));
  }

  const TiledSurface& extractTiles(Array& values, const SurfaceRule& rule) {
    kept_->countingBytes = 0;
    auto& surface = kept_->any.emplace<TiledSurface>();
    mesh_.isTranslucent = false;
    surface.extract(*run_->nodeState(), step_, layout_, rule, rule.isOfLabels ? colorsFor(values) : Colors());
    return surface;
  }

  Mesh fromTiles(const TiledSurface& surface) {
    mesh_.sampleNearHits({nullptr, layout_}, toIndices_);
    surface.fill(mesh_, {run_->version()});
    // The step is asked for again, since an equal step of other nodes may have taken its place.
    mesh_.readDetail = [run = run_, input = &node_->input](std::int64_t sample) {
      return readDetail(*run->toDraw(*input, run->describe(*input)), sample);
    };
    return std::move(mesh_);
  }

  const SoCudaIsosurface* node_;
  Memo* run_;
  dataflow::StepPtr step_;
  Matrix toIndices_;
  const SoCudaColorMap* map_;
  Mesh mesh_;
  Layout layout_;  ///< The layout that positions are made from.
  Extractions* kept_;
  bool isForDrawing_;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaIsosurface, SoCudaMeshShape)

SoCudaIsosurface::SoCudaIsosurface() {
  SO_NODE_CONSTRUCTOR(SoCudaIsosurface);
  SO_CUDA_ADD_FIELD(input, (nullptr), "A volume of one component");
  SO_CUDA_ADD_FIELD(colorMap, (nullptr),
                    "An SoCudaColorMap for labels; with the map LABELS any array is taken for labels");
  SO_CUDA_ADD_FIELD(level, (0), "The value on the surface; until it is set, midway between the least and the greatest",
                    .range = {{-INFINITY, INFINITY}}, .span = FieldInfo::Span::VALUES);
  SO_CUDA_ADD_FIELD(deviations, (0), "Once set, the level is so many standard deviations above the mean",
                    .range = FieldRange::finite(), .slider = {{-3, 10}});
  SO_CUDA_ADD_FIELD(capped, (FALSE), "Closes the surface at the volume's sides, as printing and meshing need");
}

Mesh SoCudaIsosurface::describe(Memo& run, bool isForDrawing) const {
  const dataflow::StepPtr step = run.describe(input);
  requireOneComponent(step->layout, input);
  return SurfaceMaker(*this, run, isForDrawing ? run.toDraw(input, step) : step, isForDrawing).make();
}
