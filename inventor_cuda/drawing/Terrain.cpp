#include "inventor_cuda/drawing/Terrain.h"

#include <algorithm>

#include "algorithms/bricks/BrickCopy.h"
#include "interop/Boxes.h"
#include "inventor_cuda/drawing/CoinVectors.h"

namespace inventor_cuda {

using namespace algorithms;

namespace {

/// A chunk's last vertex is its neighbour's first, and the normal there needs one more sample.
constexpr std::int64_t chunkApron = 2;

/// The bytes per sample of the levels, and of the normals and the colours with their mipmaps. On the CPU each texture
/// is written through a copy.
std::size_t textureBytesOn(const Context& context) { return context.isHost() ? 27 : 15; }

Matrix matrixOf(Float3 x, Float3 y, Float3 z, Float3 origin) {
  return {{{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}, {0, 0, 0, 1}}};
}

/// Records the seam between two chunks, if they touch. Along `axis`, the second starts where the first ends.
void join(Terrain::PlacedChunk& first, Terrain::PlacedChunk& second, int axis) {
  const int along = 1 - axis;
  const auto startOf = [&](const Terrain::PlacedChunk& one) { return one.origin[along] * one.stride[along]; };
  const auto endOf = [&](const Terrain::PlacedChunk& one) {
    return startOf(one) + (one.chunk->heights.vertices.size[along] - 1) * one.stride[along];
  };
  const std::int64_t start = std::max(startOf(first), startOf(second));
  const std::int64_t end = std::min(endOf(first), endOf(second));
  if (start >= end) return;
  float gap = 0;
  for (std::int64_t index = start; first.stride != second.stride && index <= end;
       index += std::min(first.stride[along], second.stride[along]))
    gap = std::fmax(gap, std::abs(first.levelAt(2 * axis + 1, index) - second.levelAt(2 * axis, index)));
  for (std::optional<float>* seam : {&first.seams.at(2 * axis + 1), &second.seams.at(2 * axis)})
    *seam = std::max(seam->value_or(0), gap);
}

}  // namespace

float Terrain::PlacedChunk::levelAt(int side, std::int64_t index) const {
  const int along = 1 - side / 2;
  const auto [vertex, rest] = std::div(index - origin[along] * stride[along], stride[along]);
  const std::vector<Float3>& line = chunk->sides.at(side);
  return rest == 0 ? line.at(vertex).z
                   : std::lerp(line.at(vertex).z, line.at(vertex + 1).z,
                               static_cast<float>(rest) / static_cast<float>(stride[along]));
}

Matrix Terrain::PlacedChunk::toArray() const {
  Matrix matrix = identityMatrix;
  for (int axis = 0; axis < 2; ++axis) {
    matrix[axis][axis] = static_cast<double>(stride[axis]);
    matrix[axis][3] = static_cast<double>(origin[axis] * stride[axis]);
  }
  return matrix;
}

bool Terrain::fitsWhole(const dataflow::Step& step) {
  const Layout& layout = step.layout;
  const std::size_t bytes = layout.sampleCount() * (layout.sampleBytes() + textureBytesOn(*step.context));
  return layout.sampleCount() < leastToRefine ||
         (std::ranges::max(layout.dimensions) <= longestSide && bytes <= Budget::of(*step.context).bytes / 4 * 3);
}

Matrix Terrain::toMesh() const {
  const HeightFrame& frame = settings_.frame;
  return matrixOf(frame.stepX, frame.stepY, frame.rise, frame.origin);
}

void Terrain::setGeometry(Mesh& mesh, const Heights& heights, const Mesh::Stamp& stamp) const {
  mesh.setGrid({heights.vertices.size[0], heights.vertices.size[1]}, settings_.mirroring);
  mesh.sampled = heights.image;
  if (!heights.image.data) return;
  mesh.set<Float3>(Mesh::POSITIONS, stamp, [heights, frame = settings_.frame](Stream stream, Float3* positions) {
    writeHeightPositions(stream, heights, frame, positions);
  });
  mesh.set<Float3>(Mesh::NORMALS, stamp, [heights, frame = settings_.frame](Stream stream, Float3* normals) {
    writeHeightNormals(stream, heights, frame, normals);
  });
}

void Terrain::update(Memo& run, const Settings& settings, Mesh& mesh) {
  run_ = &run;
  settings_ = settings;
  const Layout& layout = settings.image.layout;
  const Heights all{settings.image, settings.scale, layout.box(), layout.box()};
  const Mesh::Stamp stamp{run.version()};
  setGeometry(mesh, all, stamp);
  const bool isBricked = !settings.image.data && layout.sampleCount() > 0;
  if (settings.colors && !isBricked) {
    mesh.set<Rgba>(Mesh::COLORS, stamp,
                   [image = settings.image, colors = *settings.colors](Stream stream, Rgba* memory) {
                     colorize(stream, image, colors, {}, {memory});
                   });
  }
  if (isBricked || (layout.sampleCount() >= leastToRefine && std::ranges::max(layout.dimensions) <= longestSide))
    mesh.terrain = this;
  // Writing all triangles would take ten times the array's memory.
  if (isBricked || layout.sampleCount() > 1 << 20)
    mesh.forEachPartAlong = std::bind_front(&Terrain::forEachPartAlong, this);

  if (!isBricked) {
    bricks_.reset();
    slots_.clear();
    if (!whole_) whole_ = std::make_shared<Chunk>();
    whole_->heights = all;
    return;
  }
  whole_.reset();
  if (!bricks_) bricks_ = std::make_shared<Bricks>();
  ownSide_ = Budget::of(run.context()).bytes < 1 << 30 ? 128 : 512;
}

void Terrain::followInput() {
  // Since its update, the shape may have been given an equal step that belongs to other nodes.
  const dataflow::StepPtr step = run_->describe(*settings_.source);
  const Dimensions side{ownSide_ + 2 * chunkApron, ownSide_ + 2 * chunkApron, 1};
  bricks_->follow(step,
                  {.side = side,
                   .apron = {chunkApron, chunkApron, 0},
                   .region = step->layout.box(),
                   .mostSamples = 1 << 27,
                   .weight = 8,
                   .areLabels = settings_.colors && settings_.colors->kind == Colors::Kind::LABELS,
                   .isAskedByHost = true},
                  run_);
  const auto store = [this](const ConstArrayView& samples, const Box& box, const Dimensions& place,
                            const Dimensions& /*size*/) {
    Slot& slot = slots_[place];
    slot.chunks.clear();
    const Layout layout = samples.layout.sized(box.size);
    copyBrick(run_->context().stream(), samples, box,
              {slot.memory.reserve(run_->context(), layout.byteCount()), layout});
  };
  bricks_->prepare({step->layout.sampleBytes() + textureBytesOn(run_->context()), [this] { slots_.clear(); }, store});
}

void Terrain::survey(Chunk& chunk) {
  if (chunk.version == run_->version()) return;
  chunk.heights.scale = settings_.scale;
  chunk.tree.build(run_->context().stream(), chunk.heights, work_);
  for (int side = 0; bricks_ && side < 4; ++side) {
    Heights line = chunk.heights;
    line.vertices.origin[side / 2] += side % 2 * (line.vertices.size[side / 2] - 1);
    line.vertices.size[side / 2] = 1;
    std::vector<Float3>& vertices = chunk.sides.at(side);
    vertices.resize(line.vertices.sampleCount());
    auto* const memory = side_.reserveFor<Float3>(run_->context(), ownSide_ + 1);
    writeHeightPositions(run_->context().stream(), line, {.rise = {0, 0, 1}}, memory);
    run_->context().stream().download(vertices.data(), memory, std::span(vertices).size_bytes());
  }
  chunk.version = run_->version();
}

std::shared_ptr<Terrain::Chunk> Terrain::whole() {
  if (whole_) survey(*whole_);
  return whole_;
}

Terrain::PlacedChunk Terrain::chunkOf(const Bricks::Brick& brick) {
  Slot& slot = slots_.at(bricks_->placeOf(brick));
  const Box box = bricks_->boxOf(brick);
  PlacedChunk placed{nullptr, {}, bricks_->strideAt(brick.level)};
  Heights heights{
      {slot.memory.data(), settings_.image.layout.sized(box.size)}, settings_.scale, {{}, {1, 1, 1}}, {{}, {1, 1, 1}}};
  for (int axis = 0; axis < 2; ++axis) {
    const std::int64_t length = settings_.image.layout.dimensions[axis];
    const std::int64_t origin = placed.origin[axis] = box.origin[axis] + chunkApron;
    // A coarse sample stands for its block's first sample, so the last block needs one more vertex to reach the side.
    const std::int64_t cellsLeft = divideRoundingUp(length - 1, placed.stride[axis]) - origin;
    heights.known.origin[axis] = origin == 0 ? chunkApron : 0;
    heights.known.size[axis] =
        std::min(box.size[axis], divideRoundingUp(length, placed.stride[axis]) - box.origin[axis]) -
        heights.known.origin[axis];
    heights.vertices.origin[axis] = chunkApron;
    heights.vertices.size[axis] = std::min(ownSide_, cellsLeft) + 1;
  }
  const auto& [first, size] = heights.known;
  std::shared_ptr<Chunk>& chunk = slot.chunks[{brick.level, first[0], first[1], size[0], size[1]}];
  if (!chunk) chunk = std::make_shared<Chunk>(Chunk{heights});
  survey(*chunk);
  placed.chunk = chunk;
  return placed;
}

void Terrain::gather(const Bricks::Brick& brick, const GridView& view, std::vector<PlacedChunk>& chunks) {
  const PlacedChunk own = chunkOf(brick);
  const PatchTree::Node range = own.chunk->tree.root();
  const Dimensions& size = settings_.image.layout.dimensions;
  // Finer samples reach beyond their means.
  const double margin = (range.high - range.low) / 4;
  const auto boxOf = [&](const Bricks::Brick& one) {
    const Dimensions& stride = bricks_->strideAt(one.level);
    const auto along = [&](int axis, int further) {
      return static_cast<double>(std::min((one.index[axis] + further) * ownSide_ * stride[axis], size[axis] - 1));
    };
    return std::pair(Double3{along(0, 0), along(1, 0), range.low - margin},
                     Double3{along(0, 1), along(1, 1), range.high + margin});
  };
  const auto [low, high] = boxOf(brick);
  const Double3 pixels = view.pixelsOfSteps(low, high);
  const auto pixelsAlong = [&](int axis, double step) {
    return own.stride[axis] > 1 ? static_cast<double>(own.stride[axis]) * step : 0;
  };
  if (range.isEmpty() ||
      !bricks_->isTooCoarse(brick.level, std::max(pixelsAlong(0, pixels.x), pixelsAlong(1, pixels.y)))) {
    bricks_->ask(brick);
    return chunks.push_back(own);
  }

  std::vector<Bricks::Brick> children;
  const Dimensions& finer = bricks_->strideAt(brick.level - 1);
  const Dimensions count{own.stride[0] / finer[0], own.stride[1] / finer[1], 1};
  forEachPart({{brick.index[0] * count[0], brick.index[1] * count[1], 0}, count}, {1, 1, 1}, [&](const Box& one) {
    const Bricks::Brick child{brick.level - 1, one.origin};
    if (const auto [from, to] = boxOf(child); from.x < to.x && from.y < to.y && view.sees(from, to))
      children.push_back(child);
  });
  const bool areThere = std::ranges::all_of(children, [&](const Bricks::Brick& child) { return bricks_->has(child); });
  for (const Bricks::Brick& child : children) areThere ? gather(child, view, chunks) : bricks_->ask(child);
  if (!areThere) chunks.push_back(own);
}

std::vector<Terrain::PlacedChunk> Terrain::chunksFor(const Viewpoint& view) {
  if (!bricks_) return {{whole()}};
  followInput();
  std::vector<PlacedChunk> chunks;
  Bricks::drawWith({&bricks_, 1}, [&] {
    chunks.clear();
    gather(bricks_->coarsest(), GridView(view), chunks);
  });
  for (PlacedChunk& first : chunks) {
    for (PlacedChunk& second : chunks) {
      for (int axis = 0; axis < 2; ++axis) {
        if ((first.origin[axis] + ownSide_) * first.stride[axis] == second.origin[axis] * second.stride[axis])
          join(first, second, axis);
      }
    }
  }
  return chunks;
}

bool Terrain::walk(const Box& cells, const std::array<Double3, 2>& line, const std::array<double, 2>& heights,
                   const std::function<bool(const Box&)>& visit) const {
  const auto& [start, way] = line;
  double from = -HUGE_VAL;
  double to = HUGE_VAL;
  const auto narrow = [&](double place, double step, double low, double high) {
    if (step == 0) to = place < low || place > high ? -HUGE_VAL : to;
    if (step == 0) return;
    from = std::max(from, ((step > 0 ? low : high) - place) / step);
    to = std::min(to, ((step > 0 ? high : low) - place) / step);
  };
  narrow(start.x, way.x, static_cast<double>(cells.origin[0] - 1), static_cast<double>(cells.end(0) + 1));
  narrow(start.y, way.y, static_cast<double>(cells.origin[1] - 1), static_cast<double>(cells.end(1) + 1));
  narrow(start.z, way.z, heights[0], heights[1]);
  if (!(from <= to)) return false;
  const int axis = cells.size[1] > cells.size[0] ? 1 : 0;
  if (cells.size[axis] <= 256) return visit(cells);
  std::array halves{cells, cells};
  halves[0].size[axis] /= 2;
  halves[1].origin[axis] += halves[0].size[axis];
  halves[1].size[axis] -= halves[0].size[axis];
  if ((axis == 0 ? way.x : way.y) < 0) std::swap(halves[0], halves[1]);
  return walk(halves[0], line, heights, visit) || walk(halves[1], line, heights, visit);
}

void Terrain::forEachPartAlong(const SbLine& line, const Mesh& whole, const std::function<bool(const Mesh&)>& visit) {
  const HeightFrame& frame = settings_.frame;
  const bool isFlat = lengthOf(frame.rise) == 0;
  const Matrix toShape = product(translationBy(whole.origin),
                                 matrixOf(frame.stepX, frame.stepY, isFlat ? frame.up() : frame.rise, frame.origin));
  const std::optional<Matrix> toArray = inverse(toShape);
  if (!toArray) return;
  const auto [least, most] = isFlat ? std::array{0.0F, 0.0F} : settings_.levels();
  // The levels of bricks may be those of an overview.
  const double margin = (bricks_ ? 1 : 1e-3) * (most - least) + 1e-5 * std::max(std::abs(most), 1.0F);
  const Layout& layout = settings_.image.layout;
  const dataflow::StepPtr step = bricks_ ? run_->describe(*settings_.source) : nullptr;
  Buffer memory;
  const auto visitCells = [&](const Box& cells) {
    const Box vertices{cells.origin, {cells.size[0] + 1, cells.size[1] + 1, 1}};
    const Box read = !step ? layout.box()
                           : overlapOf(layout.box(), {{cells.origin[0] - 1, cells.origin[1] - 1, 0},
                                                      {cells.size[0] + 3, cells.size[1] + 3, 1}});
    Heights heights{{settings_.image.data, layout.sized(read.size)},
                    settings_.scale,
                    {{}, read.size},
                    {{vertices.origin[0] - read.origin[0], vertices.origin[1] - read.origin[1], 0}, vertices.size}};
    if (step) {
      heights.image.data = memory.reserve(*step->context, heights.image.layout.byteCount());
      dataflow::Request().copyBoxTo(memory.data(), *step, read);
    }
    Mesh part;
    setGeometry(part, heights, {});
    part.set<Float2>(Mesh::TEX_COORDS, {}, [&](Stream stream, Float2* texCoords) {
      writeGridTexCoords(stream, {layout.dimensions[0], layout.dimensions[1]}, vertices, settings_.mirroring,
                         texCoords);
    });
    part.origin = whole.origin + frame.stepX.as<double>() * static_cast<double>(cells.origin[0]) +
                  frame.stepY.as<double>() * static_cast<double>(cells.origin[1]);
    part.isTwoSided = true;
    part.isClockwise = whole.isClockwise;
    part.sampledOrigin = read.origin;
    part.sampleOf = [&](Stream /*stream*/, const Hit& hit) {
      const Dimensions& first = heights.vertices.origin;
      return offsetIn(heights.known, {first[0] + hit.nearestVertex % vertices.size[0],
                                      first[1] + hit.nearestVertex / vertices.size[0], 0});
    };
    if (!step) part.sampled = whole.sampled;
    return visit(part);
  };
  walk({{}, {layout.dimensions[0] - 1, layout.dimensions[1] - 1, 1}},
       {movedBy(*toArray, toDouble3(line.getPosition())), Basis<double>::of(*toArray) * toDouble3(line.getDirection())},
       {least - margin, most + margin}, visitCells);
}

}  // namespace inventor_cuda
