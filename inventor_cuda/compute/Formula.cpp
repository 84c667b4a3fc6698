#include "inventor_cuda/compute/Formula.h"

#include <algorithm>
#include <cmath>

#include "algorithms/calculator/Calculator.h"

namespace inventor_cuda {
namespace {

using algorithms::calculator::Code;
using algorithms::calculator::Instruction;
using dataflow::StepPtr;

bool readsOtherSamples(const Instruction& step) {
  return step.code == Code::LOAD && (step.isAbsolute || step.arguments != std::array{-1, -1, -1});
}

bool needsBoundary(const Formula& formula) {
  return std::ranges::any_of(formula.program.instructions, readsOtherSamples);
}

std::optional<Formula> formulaOf(const dataflow::Step& step) {
  const auto* fusable = step.given ? nullptr : dynamic_cast<const Fusable*>(step.operation.get());
  return fusable ? fusable->formulaFor(step) : std::nullopt;
}

/// Formulas, one after the other in one program.
struct Fusion {
  /// An input that has `values` is not loaded. Returns the indices of the instructions that give the results.
  std::vector<int> append(const Formula& part, const std::vector<StepPtr>& sources,
                          const std::vector<std::vector<int>>& values) {
    std::vector<Instruction>& all = formula.program.instructions;
    std::vector<int> places;
    for (Instruction step : part.program.instructions) {
      const auto input = static_cast<std::size_t>(step.index);
      if (step.code == Code::LOAD && input < values.size() && !values[input].empty()) {
        places.push_back(values[input][step.part]);
        continue;
      }
      for (int& argument : step.arguments) argument = argument < 0 ? -1 : places[argument];
      if (step.code == Code::LOAD) step.index = numberOf(sources[input]);
      if (step.code == Code::NUMBER || step.code == Code::SCALE) step.index += static_cast<int>(formula.numbers.size());
      places.push_back(static_cast<int>(all.size()));
      all.push_back(step);
    }
    formula.numbers.insert(formula.numbers.end(), part.numbers.begin(), part.numbers.end());
    if (needsBoundary(part)) isValid &= std::exchange(boundary, part.boundary).value_or(part.boundary) == part.boundary;
    std::vector<int> results = part.program.results;
    for (int& result : results) result = places[result];
    return results;
  }

  int numberOf(const StepPtr& source) {
    const auto found = std::ranges::find(inputs, source->key, &dataflow::Step::key);
    const auto number = static_cast<int>(found - inputs.begin());
    if (found == inputs.end()) inputs.push_back(source);
    return number;
  }

  Formula formula;
  std::vector<StepPtr> inputs;
  std::optional<algorithms::Boundary> boundary;
  bool isValid = true;
};

}  // namespace

dataflow::Key Calculate::values() const {
  dataflow::Key key;
  for (const auto& [code, arguments, constantBits, index, part, isAbsolute] : formula.program.instructions)
    key.add(code, arguments, constantBits, index, part, isAbsolute);
  return key.add(formula.program.results, formula.program.isDouble, formula.numbers, formula.boundary);
}

Box Calculate::inputBox(std::size_t index, const Layout& input, const Box& box) const {
  const std::vector<Instruction>& steps = formula.program.instructions;
  Box read = input.box();
  for (int axis = 0; axis < 3; ++axis) {
    double margin = 0;
    for (const Instruction& load : steps) {
      if (load.code != Code::LOAD || load.index != static_cast<int>(index)) continue;
      const int offset = load.arguments[axis];
      const bool isKnown = !load.isAbsolute && (offset < 0 || steps[offset].code == Code::CONSTANT);
      margin = std::max<double>(margin, !isKnown ? INFINITY : offset < 0 ? 0 : std::abs(constantOf(steps[offset])));
    }
    if (static_cast<double>(box.size[axis]) + 2 * margin >= static_cast<double>(input.dimensions[axis])) continue;
    const auto reach = static_cast<std::int64_t>(margin);
    const bool wraps = formula.boundary == algorithms::Boundary::WRAP;
    read.origin[axis] = wraps ? box.origin[axis] - reach : std::max<std::int64_t>(box.origin[axis] - reach, 0);
    read.size[axis] =
        (wraps ? box.end(axis) + reach : std::min(box.end(axis) + reach, input.dimensions[axis])) - read.origin[axis];
  }
  return read;
}

void Calculate::run(const dataflow::Tile& tile) const {
  algorithms::calculator::Calculation calculation{.program = formula.program,
                                                  .boundary = formula.boundary,
                                                  .result = tile.output,
                                                  .origin = tile.box.origin,
                                                  .whole = tile.whole};
  std::ranges::copy(formula.numbers, calculation.numbers.begin());
  for (std::size_t index = 0; index < tile.inputs.size(); ++index) {
    calculation.inputs.at(index) = tile.input(index);
    for (int axis = 0; axis < 3; ++axis)
      calculation.shifts.at(index)[axis] = tile.box.origin[axis] - tile.inputs[index].box.origin[axis];
  }
  calculate(tile.stream, calculation, tile.state<algorithms::calculator::CalculatorWorkspace>());
}

std::shared_ptr<const dataflow::Operation> Calculate::coarser(const Dimensions& /*stride*/) const {
  const bool knowsItsPlace = std::ranges::any_of(formula.program.instructions, [](const Instruction& step) {
    return readsOtherSamples(step) || (step.code >= Code::POSITION && step.code <= Code::FREQUENCY);
  });
  return knowsItsPlace ? nullptr : std::make_shared<Calculate>(*this);
}

bool Calculate::comparesValues() const {
  const Code last = formula.program.instructions[formula.program.results[0]].code;
  return last == Code::LESS || last == Code::LESS_EQUAL || last == Code::GREATER || last == Code::GREATER_EQUAL;
}

std::optional<Formula> Calculate::formulaFor(const dataflow::Step& step) const {
  return needsDouble(formula.program, step.layout.type, step.layout.dimensions) ? std::nullopt : std::optional(formula);
}

void fuse(dataflow::Step& step) {
  // A small array would not repay the compiling, and a long kernel has too few registers.
  constexpr std::int64_t fewestSamples = 1 << 16;
  constexpr std::size_t mostInstructions = 200;
  const std::optional<Formula> own = step.layout.sampleCount() >= fewestSamples ? formulaOf(step) : std::nullopt;
  if (!own) return;
  Fusion fusion;
  std::vector<std::vector<int>> values(step.inputs.size());
  for (int index = 0; const StepPtr& input : step.inputs) {
    const dataflow::Step& producer = input->fused ? *input->fused : *input;
    const bool isInPlace = input->layout.dimensions == step.layout.dimensions && input->context == step.context &&
                           std::ranges::none_of(own->program.instructions, [&](const Instruction& load) {
                             return readsOtherSamples(load) && load.index == index;
                           });
    if (const std::optional<Formula> part = isInPlace ? formulaOf(producer) : std::nullopt)
      values[index] = fusion.append(*part, producer.inputs, {});
    ++index;
  }
  if (fusion.formula.program.instructions.empty()) return;
  Formula& all = fusion.formula;
  all.program.results = fusion.append(*own, step.inputs, values);
  all.boundary = fusion.boundary.value_or(all.boundary);
  if (!fusion.isValid || fusion.inputs.size() > algorithms::calculator::inputCount ||
      all.numbers.size() > algorithms::calculator::mostNumbers || all.program.instructions.size() > mostInstructions)
    return;
  const auto fused = std::make_shared<dataflow::Step>(step);
  fused->operation = std::make_shared<Calculate>(std::move(all));
  fused->inputs = std::move(fusion.inputs);
  step.fused = fused;
}

}  // namespace inventor_cuda
