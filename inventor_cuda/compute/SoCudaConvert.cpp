#include <inventor_cuda/SoCudaConvert.h>

#include "algorithms/convert/Convert.h"
#include "algorithms/core/Elements.h"
#include "inventor_cuda/compute/FilterFields.h"
#include "inventor_cuda/compute/Formula.h"

using namespace inventor_cuda;

namespace {

struct Convert final : Fusable {
  Convert(double factor, double offset, std::optional<double> forHoles)
      : scale(factor), shift(offset), mark(forHoles) {}

  auto values() const { return std::tie(scale, shift, mark); }
  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  void run(const dataflow::Tile& tile) const override {
    algorithms::convertScaled(tile.stream, tile.input(), tile.output, scale, shift);
    if (mark) algorithms::markHoles(tile.stream, tile.input(), tile.output, *mark);
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& /*stride*/) const override {
    return std::make_shared<Convert>(*this);
  }

  std::optional<Formula> formulaFor(const dataflow::Step& step) const override {
    using algorithms::calculator::Code;
    const auto fitsFloat = [](ElementType type) { return sizeOf(type) <= 2 || type == ElementType::FLOAT; };
    if (mark || !fitsFloat(step.layout.type) || !fitsFloat(step.inputs[0]->layout.type)) return std::nullopt;
    Formula formula{.numbers = {scale, shift}};
    auto& steps = formula.program.instructions;
    for (int component = 0; component < step.layout.components; ++component) {
      steps.push_back({.code = Code::LOAD, .part = component});
      steps.push_back({.code = scale == 1 && shift == 0 ? Code::CAST : Code::SCALE,
                       .arguments = {2 * component, -1, -1},
                       .part = static_cast<int>(step.layout.type)});
      formula.program.results.push_back(2 * component + 1);
    }
    return formula;
  }

  double scale;
  double shift;
  std::optional<double> mark;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaConvert, SoCudaNode)

SoCudaConvert::SoCudaConvert() {
  SO_NODE_CONSTRUCTOR(SoCudaConvert);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to convert");
  SO_CUDA_ADD_FIELD(type, (FLOAT), "The result's type; integers are rounded and saturate");
  SO_CUDA_ADD_FIELD(scale, (1), "Multiplies each value", .range = FieldRange::finite());
  SO_CUDA_ADD_FIELD(shift, (0), "Is added to each value, after the scale", .range = FieldRange::finite());
  defineTypeEnum(type);
}

void SoCudaConvert::compute(Evaluation& run) const {
  const Operand source = run.describe(input);
  const double factor = scale.getExact()[0];
  const double offset = shift.getExact()[0];
  Layout layout = source.layout().as(static_cast<ElementType>(type.getValue()));
  if (factor != 1 || offset != 0) layout.description = layout.description.blended();
  std::optional<double>& mark = layout.description.noDataValue;
  if (mark && !algorithms::holds(layout.type, *mark)) mark.reset();
  const bool marksHoles = isInteger(layout.type) && !isInteger(source.layout().type);
  run.apply(Convert(factor, offset, marksHoles ? mark : std::nullopt), {source}, layout);
  fuse(Memo::of(*this).applied());
}
