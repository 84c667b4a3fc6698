#include <inventor_cuda/SoCudaDistance.h>

#include "algorithms/segment/Distance.h"
#include "inventor_cuda/segment/Labelling.h"

using namespace inventor_cuda;

namespace {

struct Distance final : dataflow::Operation {
  struct Work {
    algorithms::DistanceWorkspace rest;
    Buffer scratch;
  };

  Distance(const algorithms::DistanceTask& chosen, const Dimensions& whole, bool isHost)
      : task(chosen), size(whole), isOnHost(isHost) {}

  auto values() const { return std::tie(task.spacing, task.isSigned); }
  dataflow::Reach reach() const override {
    const auto goesAlong = [&](int axis) { return axis >= task.firstAxis && axis <= task.lastAxis; };
    return linesAlong({goesAlong(0), goesAlong(1), goesAlong(2)}, size);
  }
  std::size_t workBytes(const Layout& output) const override {
    return algorithms::distanceWorkBytes(output.dimensions, isOnHost);
  }
  void run(const dataflow::Tile& tile) const override {
    auto& work = tile.state<Work>();
    algorithms::distance(tile.stream, task, tile.input(), tile.output, work.rest, work.scratch);
  }

  algorithms::DistanceTask task;
  Dimensions size;
  bool isOnHost;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaDistance, SoCudaNode)

SoCudaDistance::SoCudaDistance() {
  SO_NODE_CONSTRUCTOR(SoCudaDistance);
  SO_CUDA_ADD_FIELD(input, (nullptr), "A mask: its samples that are neither 0 nor NaN");
  SO_CUDA_ADD_FIELD(units, (SAMPLES), "WORLD is the unit of the input's matrix, such as millimetres");
  SO_CUDA_ADD_FIELD(isSigned, (FALSE), "Gives the samples outside minus their distance to the mask");
  defineUnitsEnum(units);
}

void SoCudaDistance::compute(Evaluation& run) const {
  const Operand mask = run.describe(input);
  requireScalars(input, mask.layout());
  Layout layout = mask.layout().as(ElementType::FLOAT);
  layout.description = layout.description.placeOnly();
  if (units.getValue() == WORLD) layout.description.valueUnit = nameOf(layout.description.world.lengthUnit());
  const Distance whole({readRightAngledSpacing(units, layout), isSigned.getValue() != FALSE}, layout.dimensions,
                       run.stream().isHost());
  run.apply(whole, {mask}, layout);
  const int slowest = layout.dimensions[2] > 1 ? 2 : 1;
  stageByAxes(Memo::of(*this).applied(), {true, true, true}, [&](const algorithms::FftAxes& axes) {
    const auto stage = std::make_shared<Distance>(whole);
    if (axes[slowest]) {
      stage->task.firstAxis = slowest;
    } else {
      stage->task.lastAxis = slowest - 1;
    }
    return stage;
  });
}
