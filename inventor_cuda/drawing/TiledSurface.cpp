#include "inventor_cuda/drawing/TiledSurface.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "algorithms/isosurface/Isosurface.h"
#include "algorithms/isosurface/LabelSurfaces.h"
#include "algorithms/reduce/Reduce.h"
#include "interop/Boxes.h"
#include "interop/HostContext.h"
#include "interop/Text.h"
#include "interop/Watch.h"
#include "inventor_cuda/dataflow/Summaries.h"
#include "inventor_cuda/segment/Survey.h"

namespace inventor_cuda {
namespace {

/// What some rows of one slice add to a surface. Its indices are relative to its tile, and may also refer to the next
/// row and to the same rows of the next slice.
struct SurfaceBand {
  TiledSurface::Arrays arrays;
  std::int64_t firstInTile = 0;
  std::int64_t firstOfNextSlice = 0;  ///< Relative to the tile too.
  std::int64_t firstInMesh = 0;
};

/// The bands by their slice and their first row, which is the order of the mesh. Empty bands are left out.
using SurfaceBands = std::map<std::pair<std::int64_t, std::int64_t>, SurfaceBand>;

/// The result has an unused sample for each row of the lattice, so that the planner cuts between rows and counts the
/// memory. A tile is extracted as if it were the whole volume, and the rows that its cut sides spoil are left out.
struct ExtractBands final : dataflow::Operation {
  /// The most that the lists and one part of the mesh take per sample. The worst case is labels that all differ.
  static constexpr std::size_t bandBytesPerSample = 384;

  ExtractBands(Layout placed, const SurfaceRule& chosen, const algorithms::Colors& ofLabels, std::size_t room)
      : layout(std::move(placed)),
        rule(chosen),
        colors(ofLabels),
        lattice(layout.dimensions, rule.isCapped),
        reached(rule.isOfLabels ? 2 : 1),
        rowBytes((layout.dimensions[0] + 2) * bandBytesPerSample),
        bandRows(std::max<std::int64_t>(static_cast<std::int64_t>(room / 8 / rowBytes), 1)) {}

  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  Box inputBox(std::size_t /*index*/, const Layout& /*input*/, const Box& box) const override {
    const std::int64_t back = lattice.margin + reached;
    return overlapOf({{0, box.origin[1] - back, box.origin[2] - back}, samplesFor(box.size)}, layout.box());
  }
  std::size_t workBytes(const Layout& output) const override {
    const Dimensions size = overlapOf({{}, samplesFor(output.dimensions)}, layout.box()).size;
    return algorithms::NumberedSurface::countingBytes(size) + std::min(bandRows, output.dimensions[1]) * rowBytes;
  }
  /// The edges of a row end in the next one.
  Dimensions samplesFor(const Dimensions& rows) const {
    return {layout.dimensions[0], rows[1] + 2 * reached + 1, rows[2] + 2 * reached + 1};
  }

  void run(const dataflow::Tile& tile) const override {
    const dataflow::Part& part = tile.inputs[0];
    const ConstArrayView volume{part.view.data, layout.sized(part.box.size)};
    range = dataflow::merged(range, dataflow::foldSummaries(
                                        tile.stream, 1, [&](const dataflow::PartVisitor& visit) { visit(part, 0, 1); },
                                        std::bind_front(algorithms::summarizeFinite, tile.stream))[0]);
    if (rule.isOfLabels) {
      auto& surfaces = tile.state<algorithms::LabelSurfaces>();
      surfaces.count(tile.stream, volume, part.box.origin);
      addBands(tile, surfaces);
    } else {
      auto& surface = tile.state<algorithms::Isosurface>();
      surface.count(tile.stream, volume, rule.level, rule.isCapped, part.box.origin);
      addBands(tile, surface);
    }
  }

  template <class Surface>
  void addBands(const dataflow::Tile& tile, Surface& surface) const {
    const Stream stream = tile.stream;
    const Dimensions& origin = tile.inputs[0].box.origin;
    forEachPart(tile.box, {1, bandRows, 1}, [&](const Box& rows) {
      StopCheck().throwIfStopped();
      const std::int64_t y = rows.origin[1] - origin[1];
      const std::int64_t z = rows.origin[2] - origin[2];
      surface.selectRows(stream, y, z, rows.size[1]);
      rowsDone += rows.size[1];
      const std::int64_t vertices = surface.vertexCount();
      if (vertices + surface.triangleCount() == 0) return;
      addToTotal(stream.context(), surface.counts());

      SurfaceBand& band = bands[{rows.origin[2], rows.origin[1]}];
      band.firstInTile = surface.skipped().vertices;
      band.firstOfNextSlice = surface.countBefore(stream, y, z + 1).vertices;
      surface.list(stream);
      // No part takes more per vertex than a complex double does.
      auto& memory = tile.state<Buffer>();
      const std::size_t most = std::max(16 * vertices, 12 * surface.triangleCount());
      void* const written = memory.reserve(stream.context(), std::max(most, memory.capacity()));
      const auto keep = [&](std::vector<std::byte>& kept, std::size_t bytes) {
        kept.resize(bytes);
        if (bytes > 0) stream.download(kept.data(), written, bytes);
      };
      const auto keepPart = [&](Mesh::Part part, std::int64_t count) {
        keep(band.arrays.parts[part], count * Mesh::itemBytes[part]);
      };
      surface.writePositions(stream, static_cast<algorithms::Float3*>(written));
      keepPart(Mesh::POSITIONS, vertices);
      surface.writeNormals(stream, static_cast<algorithms::Float3*>(written));
      keepPart(Mesh::NORMALS, vertices);
      surface.writeIndices(stream, static_cast<std::uint32_t*>(written));
      keepPart(Mesh::INDICES, 3 * surface.triangleCount());
      if constexpr (std::is_same_v<Surface, algorithms::LabelSurfaces>) {
        surface.writeColors(stream, colors, static_cast<algorithms::Rgba*>(written));
        keepPart(Mesh::COLORS, vertices);
        surface.writeLabels(stream, written);
        keep(band.arrays.labels, vertices * layout.sampleBytes());
        band.arrays.samples = surface.samplesOf(stream, 0, vertices, layout.dimensions);
      }
    });
  }

  void addToTotal(Context& context, const algorithms::Counts& more) const {
    total = {total.vertices + more.vertices, total.triangles + more.triangles};
    algorithms::requireOneMesh(total, "at least ");
    const std::size_t bytes = meshBytes(total) + (rule.isOfLabels ? total.vertices * sizeof(algorithms::Rgba) : 0);
    const std::size_t budget = Budget::of(context).bytes;
    if (bytes <= budget) return;
    const double share = static_cast<double>(rowsDone) / static_cast<double>(lattice.words[1] * lattice.words[2]);
    throw Error(
        fmt::format("the surface's mesh does not fit the budget of {}: it needs {} bytes for the first {}% of the "
                    "volume, and at that rate {} for all; take a higher level of the file, or smooth the input",
                    bytesToText(budget), bytes, static_cast<int>(std::ceil(100 * share)),
                    bytesToText(static_cast<std::size_t>(static_cast<double>(bytes) / share))),
        ErrorCode::OUT_OF_MEMORY);
  }

  Layout layout;
  SurfaceRule rule;
  algorithms::Colors colors;
  algorithms::Lattice lattice;
  std::int64_t reached;  ///< The samples that a vertex depends on beyond each end of its edge.
  std::size_t rowBytes;
  std::int64_t bandRows;

  mutable SurfaceBands bands;
  mutable algorithms::Counts total{};
  mutable std::int64_t rowsDone = 0;
  mutable Statistics range;
};

std::int64_t vertexCountOf(const TiledSurface::Arrays& arrays) {
  return std::ssize(arrays.parts[Mesh::POSITIONS]) / std::int64_t{sizeof(algorithms::Float3)};
}

/// Turns the indices into indices of the whole mesh. The bands of every slice start at the same rows.
void weldBands(SurfaceBands& bands) {
  std::int64_t count = 0;
  for (auto& [place, band] : bands) band.firstInMesh = std::exchange(count, count + vertexCountOf(band.arrays));
  for (auto& [place, band] : bands) {
    StopCheck().throwIfStopped();
    const auto next = bands.lower_bound({place.first + 1, place.second});
    const std::int64_t ownShift = band.firstInMesh - band.firstInTile;
    const std::int64_t nextShift = next == bands.end() ? 0 : next->second.firstInMesh - band.firstOfNextSlice;
    std::vector<std::byte>& bytes = band.arrays.parts[Mesh::INDICES];
    for (std::uint32_t& index : std::span(reinterpret_cast<std::uint32_t*>(bytes.data()), bytes.size() / 4))
      index = static_cast<std::uint32_t>(index + (index < band.firstOfNextSlice ? ownShift : nextShift));
  }
}

/// Frees each band's share as it goes, so that the mesh is not held twice.
template <class Member>
void joinBands(SurfaceBands& bands, TiledSurface::Arrays& whole, const Member& member) {
  std::size_t size = 0;
  for (auto& [place, band] : bands) size += member(band.arrays).size();
  member(whole).reserve(size);
  for (auto& [place, band] : bands) {
    StopCheck().throwIfStopped();
    const auto items = std::move(member(band.arrays));
    member(whole).insert(member(whole).end(), items.begin(), items.end());
  }
}

Mesh::Recipe recipeOnHost(const std::vector<std::byte>& bytes, const Mesh::Stamp& stamp) {
  return {stamp,
          [&bytes](Stream stream, void* memory) {
            if (!bytes.empty()) stream.upload(memory, bytes.data(), bytes.size());
          },
          bytes.data()};
}

}  // namespace

void TiledSurface::extract(const dataflow::NodeState& blamed, const dataflow::StepPtr& step, const Layout& layout,
                           const SurfaceRule& rule, const algorithms::Colors& colors) {
  if (layout.sampleCount() == 0) return;
  const auto operation = std::make_shared<ExtractBands>(layout, rule, colors, dataflow::Request().roomBeside(*step));
  const Dimensions& words = operation->lattice.words;
  const TemporaryNodeState nodeState(blamed);
  const auto rows = dataflow::Step::of(operation, dataflow::Key::unique(), {step},
                                       {ElementType::UINT8, {1, words[1], words[2]}}, step->context, nodeState.get());
  rows->isRepeatable = false;
  // In one request, whatever the input must survey or spill is done once.
  dataflow::Request().forEachPart(*rows, rows->layout.box(), [](const auto&... /*unused*/) {});

  SurfaceBands& bands = operation->bands;
  weldBands(bands);
  for (int part = 0; part < Mesh::PART_COUNT; ++part)
    joinBands(bands, arrays_, [part](Arrays& arrays) -> auto& { return arrays.parts[part]; });
  joinBands(bands, arrays_, std::mem_fn(&Arrays::labels));
  joinBands(bands, arrays_, std::mem_fn(&Arrays::samples));
  if (rule.isOfLabels) labelType_ = layout.type;
  range_ = operation->range;
  Array positions;
  positions.adopt(*hostContext(),
                  {arrays_.parts[Mesh::POSITIONS].data(), {ElementType::FLOAT, {vertexCountOf(arrays_), 1, 1}, 3}}, 1,
                  0);
  bounds_ = boundsOfVertices(positions);
}

void TiledSurface::fill(Mesh& mesh, const Mesh::Stamp& stamp) const {
  mesh.primitive = Mesh::Primitive::TRIANGLES;
  mesh.vertexCount = vertexCountOf(arrays_);
  mesh.indexCount = std::ssize(arrays_.parts[Mesh::INDICES]) / 4;
  for (const Mesh::Part part : {Mesh::POSITIONS, Mesh::NORMALS, Mesh::INDICES})
    mesh.parts[part] = recipeOnHost(arrays_.parts[part], stamp);
  mesh.bounds = [box = movedBox(bounds_, mesh.origin)] { return box; };
  mesh.isTwoSided = true;
  if (!labelType_) return;
  mesh.parts[Mesh::COLORS] = recipeOnHost(arrays_.parts[Mesh::COLORS], stamp);
  mesh.labels = {*labelType_, recipeOnHost(arrays_.labels, stamp)};
  mesh.sampleOf = [this](Stream /*stream*/, const algorithms::Hit& hit) { return arrays_.samples[hit.nearestVertex]; };
}

}  // namespace inventor_cuda
