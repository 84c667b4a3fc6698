#include <fmt/format.h>
#include <inventor_cuda/SoCudaMorphology.h>

#include "algorithms/segment/Morphology.h"
#include "inventor_cuda/segment/Labelling.h"

using namespace inventor_cuda;

namespace {

static_assert(SoCudaMorphology::BLACK_HAT == static_cast<int>(algorithms::MorphologyOperation::BLACK_HAT));

struct Morphology final : dataflow::Operation {
  Morphology(algorithms::MorphologyOperation chosen, const algorithms::Footprint& shape)
      : operation(chosen), footprint(shape) {}

  auto values() const { return std::tie(operation, footprint.isBall, footprint.radius); }
  dataflow::Reach reach() const override {
    const int steps = operation <= algorithms::MorphologyOperation::DILATE ? 1 : 2;
    const auto along = [&](int axis) { return steps * footprint.reachAlong(axis, INT32_MAX); };
    return dataflow::Reach::around({along(0), along(1), along(2)});
  }
  std::size_t workBytes(const Layout& output) const override {
    return algorithms::morphologyWorkBytes(output, operation);
  }
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override {
    algorithms::morphology(tile.stream, operation, footprint, tile.input(), tile.output,
                           tile.state<algorithms::MorphologyWorkspace>());
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& stride) const override {
    return std::make_shared<Morphology>(
        operation, algorithms::Footprint{footprint.isBall, inCoarseSamples(footprint.radius, stride)});
  }

  algorithms::MorphologyOperation operation;
  algorithms::Footprint footprint;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaMorphology, SoCudaNode)

SoCudaMorphology::SoCudaMorphology() {
  SO_NODE_CONSTRUCTOR(SoCudaMorphology);
  SO_CUDA_ADD_FIELD(input, (nullptr), "A mask, or any real array");
  SO_CUDA_ADD_FIELD(operation, (ERODE), "FILL_HOLES takes the input for a mask, and needs no footprint");
  SO_CUDA_ADD_FIELD(footprint, (BALL), "The samples around each that count");
  SO_CUDA_ADD_FIELD(radius, (1, 1, 1), "How far the footprint reaches along x, y and z",
                    .range = FieldRange::atLeast(0), .quantity = FieldInfo::Quantity::LENGTH);
  SO_CUDA_ADD_FIELD(units, (SAMPLES), "Of the radius; WORLD is the unit of the input's matrix, such as millimetres");
  defineEnum(operation, {"ERODE", "DILATE", "OPEN", "CLOSE", "TOP_HAT", "BLACK_HAT", "FILL_HOLES"});
  defineEnum(footprint, {"BALL", "BOX"});
  defineUnitsEnum(units);
}

void SoCudaMorphology::compute(Evaluation& run) const {
  const Operand source = run.describe(input);
  Layout layout = source.layout();
  if (operation.getValue() == FILL_HOLES) {
    requireScalars(input, layout);
    run.apply(FindObjects(algorithms::ObjectRule::holes()), {source}, labelsLike(layout, layout.type));
    return stageInSlabs(Memo::of(*this).applied(), algorithms::ObjectRule::holes());
  }

  requireReal(input, layout);
  algorithms::Footprint shape{footprint.getValue() == BALL};
  const std::array<double, 3> spacing = readSpacing(units, layout);
  for (int axis = 0; axis < 3; ++axis)
    shape.radius[axis] = layout.dimensions[axis] > 1 ? asTyped(radius.getValue()[axis]) / spacing[axis] : 0;
  const auto sideAlong = [&](int axis) { return 2 * shape.reachAlong(axis, layout.dimensions[axis]) + 1; };
  if (shape.isBall && sideAlong(1) > algorithms::Footprint::mostRows / sideAlong(2))
    throw FieldError(
        radius,
        fmt::format("the ball is {} by {} samples along y and z, and may have at most {} rows; a BOX may have any size",
                    sideAlong(1), sideAlong(2), algorithms::Footprint::mostRows));
  if (operation.getValue() >= TOP_HAT && layout.description.meaning != Meaning::LABELS)
    layout.description = layout.asFiltered().description;
  run.apply(Morphology(static_cast<algorithms::MorphologyOperation>(operation.getValue()), shape), {source}, layout);
}
