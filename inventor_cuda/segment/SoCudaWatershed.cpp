#include <inventor_cuda/SoCudaWatershed.h>

#include <algorithm>

#include "algorithms/segment/Watershed.h"
#include "interop/Boxes.h"
#include "inventor_cuda/segment/Labelling.h"
#include "inventor_cuda/segment/RegionTable.h"
#include "inventor_cuda/segment/Survey.h"

using namespace inventor_cuda;

namespace {

struct Flood : dataflow::Operation {
  auto values() const { return std::tie(rule.connectivity, rule.depth, rule.spacing, hasLandscape, hasSeeds, hasMask); }
  std::size_t workBytes(const Layout& output) const override {
    return algorithms::Basins::workBytes(output.dimensions);
  }
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override {
    if (tile.box.sampleCount() > 0) find(tile).write(tile.stream, tile.output);
  }

  algorithms::Basins& find(const dataflow::Tile& tile) const {
    std::size_t next = 0;
    const auto inputIf = [&](bool isThere) { return isThere ? tile.input(next++) : ConstArrayView(); };
    auto& basins = tile.state<algorithms::Basins>();
    basins.find(tile.stream, rule, {inputIf(hasLandscape), inputIf(hasSeeds), inputIf(hasMask)}, tile.output);
    return basins;
  }

  algorithms::WatershedRule rule;
  bool hasLandscape = false;
  bool hasSeeds = false;
  bool hasMask = false;
};

/// No flood leaves its object, so a tile is right if its margin holds each object that reaches into it.
struct FloodInMargin : Flood {
  explicit FloodInMargin(const Flood& whole) : Flood(whole) {}

  dataflow::Reach reach() const override { return dataflow::Reach::around(margin); }

  /// The first sample of each minimum, in the whole array.
  std::vector<Dimensions> minimaOf(const dataflow::Tile& tile) const {
    const auto [origin, size] = tile.box;
    std::vector<Dimensions> places;
    for (const std::int64_t sample : find(tile).firstSamples(tile.stream))
      places.push_back({origin[0] + sample % size[0], origin[1] + sample / size[0] % size[1],
                        origin[2] + sample / size[0] / size[1]});
    return places;
  }

  mutable Dimensions margin{};
};

/// Its result is the minima of its last tile, and no array.
struct ListMinima final : FloodInMargin {
  explicit ListMinima(const FloodInMargin& tiled) : FloodInMargin(tiled) {}

  void run(const dataflow::Tile& tile) const override { last = minimaOf(tile); }

  mutable std::vector<Dimensions> last;
};

struct FloodInTiles final : FloodInMargin {
  FloodInTiles(const Flood& whole, const dataflow::Step& step)
      : FloodInMargin(whole), inputs(step.inputs), site(step.site), layout(step.layout) {}

  void prepare() const override {
    if (isSurveyed) return;
    measureObjects();
    if (!hasSeeds) listMinima();
    isSurveyed = true;
  }

  void measureObjects() const {
    const PassingSite passing(*site);
    const algorithms::ObjectRule all{rule.connectivity};
    const auto objects =
        dataflow::Step::of(FindObjects(all), {inputs.back()}, labelsLike({ElementType::UINT32, layout.dimensions}),
                           inputs.back()->context, passing.get());
    objects->isRepeatable = false;
    stageInSlabs(*objects, all);
    algorithms::RegionSums sums;
    const std::shared_ptr<const RegionTable> table = RegionTable::of({objects}, *passing.get(), sums);
    const std::vector<std::string>& names = table->layout.description.names;
    const std::vector<double> cells = table->onHost();
    for (std::size_t first = std::ranges::find(names, "firstX") - names.begin(); first < cells.size();
         first += names.size()) {
      for (int axis = 0; axis < 3; ++axis)
        margin[axis] =
            std::max(margin[axis], static_cast<std::int64_t>(cells[first + 3 + axis] - cells[first + axis]) + 1);
    }
  }

  void listMinima() const {
    const PassingSite passing(*site);
    const auto list = std::make_shared<ListMinima>(*this);
    const auto step =
        dataflow::Step::of(list, dataflow::Key::unique(), inputs, layout, inputs[0]->context, passing.get());
    step->isRepeatable = false;
    minima.clear();
    dataflow::Request().forEachPart(*step, layout.box(), [&](const dataflow::Part& part, auto... /*counts*/) {
      for (const Dimensions& place : list->last) {
        if (overlapOf(part.box, {place, {1, 1, 1}}).sampleCount() > 0) minima.push_back(offsetIn(layout.box(), place));
      }
    });
    if (minima.size() > UINT32_MAX) throw Error("it has more basins than UINT32 can number");
    std::ranges::sort(minima);
  }

  void run(const dataflow::Tile& tile) const override {
    if (hasSeeds) return Flood::run(tile);
    std::vector<std::uint32_t> numbers;
    for (const Dimensions& place : minimaOf(tile))
      numbers.push_back(std::ranges::upper_bound(minima, offsetIn(layout.box(), place)) - minima.begin());
    tile.state<algorithms::Basins>().write(tile.stream, tile.output, numbers);
  }

  std::vector<dataflow::StepPtr> inputs;
  std::shared_ptr<dataflow::Site> site;
  Layout layout;
  mutable bool isSurveyed = false;
  mutable std::vector<std::int64_t> minima;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaWatershed, SoCudaNode)

SoCudaWatershed::SoCudaWatershed() {
  SO_NODE_CONSTRUCTOR(SoCudaWatershed);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The landscape; without it, minus the mask's distance, which splits objects");
  SO_CUDA_ADD_FIELD(seeds, (nullptr), "Labels that the basins grow from; without them, from the minima");
  SO_CUDA_ADD_FIELD(mask, (nullptr), "Only its samples are flooded");
  SO_CUDA_ADD_FIELD(depth, (1), "Without seeds, a minimum must be deeper than this; more gives fewer basins",
                    .range = FieldRange::atLeast(0), .slider = {{0, 10}});
  SO_CUDA_ADD_FIELD(connectivity, (FACE), "What two samples must share for a flood to pass");
  SO_CUDA_ADD_FIELD(units, (SAMPLES), "Of the mask's distance; in WORLD, depth is the longest step until it is set");
  defineConnectivityEnum(connectivity);
  defineUnitsEnum(units);
}

void SoCudaWatershed::compute(Evaluation& run) const {
  if (!input.getValue() && !mask.getValue())
    throw FieldError(mask, "the field is empty, and so is input; give it a mask to split, or a landscape");
  Memo& memo = Memo::of(*this);
  const std::vector<dataflow::StepPtr> steps = describeAlike(run, {&input, &mask, &seeds});
  std::vector<Operand> inputs;
  std::vector<const Layout*> layouts;
  for (const dataflow::StepPtr& step : {steps[0], steps[2] ? asLabels(memo, seeds, steps[2]) : nullptr, steps[1]}) {
    if (step) layouts.push_back(&inputs.emplace_back(step).layout());
  }
  const Layout layout = labelsLike(*placeAmong(layouts, layouts[0]->dimensions));

  Flood flood;
  flood.hasLandscape = steps[0] != nullptr;
  flood.hasMask = steps[1] != nullptr;
  flood.hasSeeds = steps[2] != nullptr;
  flood.rule = {readConnectivity(connectivity), depth.getValue()};
  if (!flood.hasLandscape) {
    flood.rule.spacing = readRightAngledSpacing(units, layout);
    // The steps of a surface make minima that are up to so deep.
    if (!isSet(depth)) flood.rule.depth = static_cast<float>(std::ranges::max(flood.rule.spacing));
  }
  run.apply(flood, inputs, layout);
  dataflow::Step& step = memo.applied();
  if (flood.hasMask) stageAs(step, std::make_shared<FloodInTiles>(flood, step), step.inputs);
}
