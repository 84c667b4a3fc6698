#include "inventor_cuda/dataflow/Pyramid.h"

#include <algorithm>
#include <cmath>

#include "algorithms/reduce/Shrink.h"
#include "interop/TempFile.h"
#include "inventor_cuda/dataflow/Stored.h"
#include "inventor_cuda/dataflow/Summaries.h"

namespace inventor_cuda::dataflow {
namespace {

using algorithms::Blocks;

constexpr Dimensions fullSize{1, 1, 1};

struct Shrink final : Operation {
  explicit Shrink(const Blocks& samples) : blocks(samples) {}

  Reach reach() const override { return Reach::none(); }
  Box inputBox(std::size_t /*index*/, const Layout& /*input*/, const Box& box) const override {
    return blocks.samplesOf(box);
  }
  void run(const Tile& tile) const override {
    algorithms::shrink(tile.stream, tile.input(), tile.output, blocks, tile.box);
  }

  Blocks blocks;
};

/// Each sample lies in the middle of its block.
Layout coarseLayoutOf(Layout layout, const Dimensions& stride) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto factor = static_cast<double>(std::min(stride[axis], layout.dimensions[axis]));
    layout.dimensions[axis] = (layout.dimensions[axis] + stride[axis] - 1) / stride[axis];
    for (auto& row : layout.matrix) {
      row[3] += row[axis] * (factor - 1) / 2;
      row[axis] *= factor;
    }
  }
  return layout;
}

/// The blocks that shrink an array of `size`, which covers the same space as `full`, to the level at `stride`. Returns
/// nothing if the array is already coarser than that level.
std::optional<Blocks> blocksFor(const Dimensions& full, const Dimensions& size, const Dimensions& stride) {
  Blocks blocks{size, {}};
  for (int axis = 0; axis < 3; ++axis) {
    const auto length = static_cast<double>(full[axis]);
    const auto count = static_cast<double>(size[axis]);
    // A file may round the sizes of its levels up or down.
    const double nearest = std::exp2(std::round(std::log2(length / count)));
    const double factor = std::abs(length / nearest - count) < 1 ? nearest : length / count;
    if (factor > static_cast<double>(stride[axis])) return std::nullopt;
    blocks.sides[axis] = std::llround(static_cast<double>(stride[axis] * Blocks::unit) / factor);
  }
  return blocks;
}

std::size_t budgetOf(const Step& step) { return Budget::of(*step.context).bytes; }

/// Whether even the smallest box takes so much work that the whole result had better be computed once and stored.
bool isFarReaching(const Step& step) {
  const Reach reach = step.operation->reach();
  std::size_t bytes = step.layout.sampleBytes();
  for (int axis = 0; axis < 3; ++axis)
    bytes *= std::min(step.layout.dimensions[axis], reach.margin[axis] >= Reach::all ? Reach::all : 1);
  return bytes > budgetOf(step) / 4;
}

}  // namespace

struct Pyramid::Builder {
  Level at(const StepPtr& step, Dimensions stride, bool areLabels = false) {
    // A single value, such as a threshold, comes from the overview. Finding it for each level would take a pass each.
    if (step->layout.sampleCount() == 1 && stride != fullSize) stride = overviewStride;
    const bool picks = areLabels || algorithms::shrinksByPicking(step->layout);
    const Key key = Key().add(step->key, stride, picks);
    if (const auto found = done.find(key); found != done.end()) return found->second;
    const Level level = stride == fullSize ? inFull(step) : coarsened(step, stride, picks);
    return done[key] = level;
  }

  bool isThere(const Step& step) const {
    return pyramid.cache_->has(step) && (step.given || step.layout.byteCount() <= mostBytesAtHand);
  }

  Level inFull(const StepPtr& step) {
    if (isThere(*step) || step->readsState) return {step, fullSize};
    if (isFarReaching(*step)) return {stored(step, std::nullopt), fullSize};
    std::vector<StepPtr> inputs = step->inputs;
    for (StepPtr& input : inputs) input = step->operation->reach().isWhole() ? input : at(input, fullSize).step;
    return {inputs == step->inputs ? step : make(step->operation, Key().add(step->key), inputs, step->layout, *step),
            fullSize};
  }

  Level coarsened(const StepPtr& step, const Dimensions& stride, bool picks) {
    const StepPtr shrunk = shrink(step, stride, picks);
    const bool isAtHand = isThere(*step) || isThere(*shrunk);
    std::shared_ptr<const Operation> operation =
        isAtHand || step->readsState ? nullptr : step->operation->coarser(stride);
    if (!operation || step->inputs.empty()) return {shrunk, stride, false, !isAtHand && !step->inputs.empty()};
    Level level{nullptr, stride, true};
    std::vector<StepPtr> inputs;
    for (const StepPtr& input : step->inputs) {
      const Level own = at(input, stride, picks && !isComplex(step->layout.type) && !operation->comparesValues());
      inputs.push_back(own.step);
      level.isComputedInFull |= own.isComputedInFull || isComplex(input->layout.type);
    }
    level.step =
        make(std::move(operation), Key().add(step->key, stride), inputs, coarseLayoutOf(step->layout, stride), *step);
    return level;
  }

  /// Shrinks the step's result, instead of running its operation on coarse inputs.
  StepPtr shrink(const StepPtr& step, const Dimensions& stride, bool picks) {
    const Key key = Key().add(step->key, stride, picks, 0);
    if (const auto found = done.find(key); found != done.end()) return found->second.step;
    const Layout layout = coarseLayoutOf(step->layout, stride);
    const auto* reader = dynamic_cast<const Reader*>(step->operation.get());
    // A file's own levels are means, unless it says that it has labels.
    const bool usesOwn = reader && !isThere(*step) && picks == algorithms::shrinksByPicking(step->layout);
    const std::vector<Dimensions> own = usesOwn ? reader->levels() : std::vector<Dimensions>();
    const auto blocksOf = [&](const Dimensions& size) { return blocksFor(step->layout.dimensions, size, stride); };
    std::size_t usable = own.size();
    while (usable > 0 && !blocksOf(own[usable - 1])) --usable;
    StepPtr finer = usable == 0 ? at(step, fullSize).step
                                : Step::of(reader->atLevel(usable - 1), Key().add(step->key, usable), {},
                                           step->layout.sized(own[usable - 1]), step->context, step->nodeState);
    Blocks blocks = blocksOf(finer->layout.dimensions).value_or(Blocks());
    blocks.picks = picks;

    std::optional<Key> lastingKey = reader ? reader->lastingKey() : std::nullopt;
    // With all coarser levels, a file's level takes at most two thirds of the disk cache. The levels of other steps
    // last only until an edit.
    const std::size_t mostBytes = std::min<std::size_t>(reader ? mostKeptBytes / 2 : 256 << 20, diskRoom / 2);
    const auto isStored = [&](const Dimensions& at) {
      // Between two of the file's own levels, a box is cheap enough without storing.
      return usable == own.size() && !isThere(*step) && finer->layout.byteCount() > budgetOf(*step) / 4 &&
             coarseLayoutOf(step->layout, at).byteCount() <= mostBytes &&
             2 * coarseLayoutOf(step->layout, at).sampleCount() <= finer->layout.sampleCount();
    };
    const bool stores = isStored(stride);
    // Shrinking from the next finer stored level lets one pass over the source serve all levels.
    const auto chained = std::ranges::find_if(strides | std::views::reverse, [&](const Dimensions& other) {
      return other != stride && other[0] <= stride[0] && other[1] <= stride[1] && other[2] <= stride[2];
    });
    if (chained.base() != strides.begin() && isStored(*chained)) {
      finer = shrink(step, *chained, picks);
      blocks.size = finer->layout.dimensions;
      for (int axis = 0; axis < 3; ++axis) blocks.sides[axis] = stride[axis] / (*chained)[axis] * Blocks::unit;
    }
    StepPtr result = finer->layout.dimensions == layout.dimensions && usable > 0 && !stores
                         ? Step::of(finer->operation, key, finer->inputs, layout, step->context, finer->nodeState)
                         : make(std::make_shared<Shrink>(blocks), key, {finer}, layout, *step);
    if (lastingKey) lastingKey->add(stride, layout.type, layout.dimensions, picks);
    if (stores) result = stored(result, lastingKey);
    claims.push_back(std::make_unique<Cache::Claim>(*pyramid.cache_, result));
    return (done[key] = {result, stride}).step;
  }

  StepPtr stored(const StepPtr& source, const std::optional<Key>& lastingKey) {
    return make(std::make_shared<Stored>(source, lastingKey), Key().add(source->key), {}, source->layout, *source);
  }

  StepPtr make(std::shared_ptr<const Operation> operation, Key values, std::vector<StepPtr> inputs, Layout layout,
               const Step& beside) {
    if (pyramid.nodeStates_.size() == usedSites)
      pyramid.nodeStates_.push_back(std::make_shared<NodeState>(pyramid.owner_, false));
    StepPtr step = Step::of(std::move(operation), values, std::move(inputs), std::move(layout), beside.context,
                            pyramid.nodeStates_[usedSites++]);
    claims.push_back(std::make_unique<Cache::Claim>(*pyramid.cache_, step));
    return step;
  }

  Pyramid& pyramid;
  std::vector<Dimensions> strides;
  Dimensions overviewStride;
  std::size_t mostBytesAtHand;
  std::size_t diskRoom = roomForTempFile();
  std::map<Key, Level> done;
  std::vector<std::unique_ptr<Cache::Claim>> claims;
  std::size_t usedSites = 0;
};

Pyramid::~Pyramid() {
  claims_.clear();
  for (const std::shared_ptr<NodeState>& nodeState : nodeStates_) {
    cache_->release(*nodeState);
    nodeState->owner = nullptr;
  }
}

Dimensions Pyramid::strideFor(const Layout& layout, std::int64_t samples) {
  constexpr std::int64_t shortestToHalve = 32;
  Dimensions stride = fullSize;
  for (Layout coarse = layout; coarse.sampleCount() > samples; coarse = coarseLayoutOf(layout, stride)) {
    const auto rankOf = [&](int axis) {
      return std::pair(coarse.dimensions[axis] < shortestToHalve, coarse.spacing(axis));
    };
    const int finest = std::ranges::min({0, 1, 2}, {}, rankOf);
    if (rankOf(finest).first) break;
    stride[finest] *= 2;
  }
  return stride;
}

Dimensions Pyramid::overviewStrideFor(const Step& step) {
  const auto most = static_cast<std::int64_t>(budgetOf(step) / 16 / step.layout.sampleBytes());
  return strideFor(step.layout, std::min<std::int64_t>(step.context->isHost() ? 1 << 20 : 1 << 23, most));
}

std::vector<Pyramid::Level> Pyramid::forBricks(const StepPtr& step, const std::vector<Dimensions>& strides,
                                               bool areLabels) {
  return build(step, strides, budgetOf(*step) / 4, areLabels);
}

StepPtr Pyramid::surveyOf(const StepPtr& step) {
  if (!isTooLargeToSurvey(*step)) return step;
  const StepPtr overview = overviewOf(step).step;
  const auto varies = [](const Statistics& component) { return component.min < component.max; };
  return std::ranges::any_of(boundsOf(*overview) | std::views::take(step->layout.components), varies) ? overview : step;
}

std::vector<Pyramid::Level> Pyramid::build(const StepPtr& step, const std::vector<Dimensions>& strides,
                                           std::size_t mostBytesAtHand, bool areLabels) {
  Builder builder{*this, algorithms::pyramidStridesFor(step->layout), overviewStrideFor(*step), mostBytesAtHand};
  std::vector<Level> levels;
  levels.reserve(strides.size());
  for (const Dimensions& stride : strides) levels.push_back(builder.at(step, stride, areLabels));
  claims_ = std::move(builder.claims);
  return levels;
}

bool isTooLargeToSurvey(const Step& step) {
  return !step.given && step.layout.byteCount() > budgetOf(step) && step.layout.sampleCount() > 1 << 26 &&
         !isComplex(step.layout.type);
}

}  // namespace inventor_cuda::dataflow
