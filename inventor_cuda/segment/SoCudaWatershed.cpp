#include <inventor_cuda/SoCudaWatershed.h>

#include <algorithm>

#include "inventor_cuda/segment/Flood.h"
#include "inventor_cuda/segment/Labelling.h"

using namespace inventor_cuda;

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
  const std::vector<dataflow::StepPtr> steps = describeAlike(memo, {&input, &mask, &seeds}, {&mask, &seeds});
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
    // The staircase of a sampled surface makes false minima that are up to one step deep.
    if (!isSet(depth)) flood.rule.depth = static_cast<float>(std::ranges::max(flood.rule.spacing));
  }
  run.apply(flood, inputs, layout);
  if (flood.hasMask) stageByObjects(memo.applied(), flood);
}
