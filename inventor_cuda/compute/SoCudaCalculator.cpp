#include <fmt/format.h>
#include <inventor_cuda/SoCudaCalculator.h>

#include <algorithm>

#include "algorithms/calculator/Calculator.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"
#include "inventor_cuda/compute/Formula.h"
#include "inventor_cuda/core/CommonGrid.h"

using namespace inventor_cuda;

using namespace inventor_cuda::algorithms::calculator;

namespace {

using Fields = std::array<const SoSFNode*, inputCount>;
using Inputs = std::array<Layout, inputCount>;
using Use = Program::Use;

/// The program of the last run, with what it was made from.
struct Parsed {
  std::vector<std::string> expressions;
  InputForms forms;
  Program program;
};

const Program& programFor(const SoCudaCalculator& node, const Fields& fields, const InputForms& forms,
                          inventor_cuda::Evaluation& run) {
  std::vector<std::string> expressions(node.expression.getNum());
  for (int index = 0; index < node.expression.getNum(); ++index)
    expressions[index] = node.expression[index].getString();
  auto& last = run.state<Parsed>();
  if (!last.program.results.empty() && expressions == last.expressions && forms == last.forms) return last.program;
  try {
    last = {expressions, forms, parse(expressions, forms)};
  } catch (const MissingInput& missing) {
    throw FieldError(*fields.at(missing.input()), missing.what());
  } catch (const Error& error) {
    throw FieldError(node.expression, error.what());
  }
  for (const std::string& notice : last.program.notices) run.notice("expression: " + notice);
  return last.program;
}

/// As NumPy broadcasts. Returns false, and changes nothing, if the sizes do not match.
bool stretch(Dimensions& size, const Dimensions& other) {
  Dimensions both{};
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] != other[axis] && size[axis] != 1 && other[axis] != 1) return false;
    both[axis] = size[axis] == 1 ? other[axis] : size[axis];
  }
  size = both;
  return true;
}

/// If the expression uses the index along an axis of length 1, that axis takes a sampled input's length. Otherwise the
/// index would always be 0, and most of that input would be lost.
void lendIndexedAxes(Dimensions& size, const Inputs& inputs, const Program& program) {
  for (const Instruction& step : program.instructions) {
    if (step.code != Code::POSITION) continue;
    for (int input = 0; input < inputCount && size.at(step.index) == 1; ++input) {
      if (program.uses.at(input) == Use::SAMPLED) size.at(step.index) = inputs.at(input).dimensions.at(step.index);
    }
  }
}

/// Inputs that are used in place must match. An unused input lends its size if that fits, and an input that is only
/// sampled lends its size if no other input does.
Dimensions sizeOfResult(const SoCudaCalculator& node, const Fields& fields, const Inputs& inputs,
                        const Program& program) {
  const bool isGiven = node.dimensions.getValue() != SbVec3i32(0, 0, 0);
  if (!isGiven && std::ranges::none_of(fields, &SoSFNode::getValue))
    throw FieldError(node.dimensions, "with no input, they must give the result's size");
  Dimensions size = isGiven ? readLayout(ElementType::FLOAT, node.dimensions, 1).dimensions : Dimensions{1, 1, 1};
  for (const Use use : {Use::IN_PLACE, Use::NONE, Use::SAMPLED}) {
    for (int input = 0; input < inputCount; ++input) {
      const bool isMoot = use != Use::IN_PLACE && (isGiven || (use == Use::SAMPLED && size != Dimensions{1, 1, 1}));
      if (!fields.at(input)->getValue() || program.uses.at(input) != use || isMoot) continue;
      const Dimensions before = size;
      const Dimensions& own = inputs.at(input).dimensions;
      if ((stretch(size, own) && (!isGiven || size == before)) || use != Use::IN_PLACE) continue;
      throw FieldError(
          *fields.at(input),
          fmt::format("its size, {}, does not match {}: each axis must be as long, or 1", toText(own), toText(before)));
    }
  }
  if (!isGiven) lendIndexedAxes(size, inputs, program);
  return size;
}

/// Returns the inputs that the program uses, and renumbers the program's loads to refer to that list.
std::vector<Operand> usedInputs(Inputs& inputs, const Fields& fields, Program& program,
                                inventor_cuda::Evaluation& run) {
  std::vector<const SoSFNode*> inPlace;
  for (int input = 0; input < inputCount; ++input) {
    if (program.uses.at(input) == Use::IN_PLACE) inPlace.push_back(fields.at(input));
  }
  const std::vector<Operand> onOneGrid = run.describeOnOneGrid(inPlace);
  std::vector<Operand> used;
  std::array<int, inputCount> numbers{};
  for (int input = 0, next = 0; input < inputCount; ++input) {
    if (program.uses.at(input) == Use::NONE) continue;
    numbers.at(input) = static_cast<int>(used.size());
    used.push_back(program.uses.at(input) == Use::IN_PLACE ? onOneGrid[next++] : run.describe(*fields.at(input)));
    inputs.at(input) = used.back().layout();
  }
  for (Instruction& step : program.instructions)
    step.index = step.code == Code::LOAD ? numbers.at(step.index) : step.index;
  return used;
}

void describeResult(Layout& layout, const SoCudaCalculator& node, const Fields& fields, const Inputs& inputs,
                    const Program& program) {
  std::vector<const Layout*> all;
  std::vector<const Layout*> inPlace;
  for (int input = 0; input < inputCount; ++input) {
    if (fields.at(input)->getValue()) all.push_back(&inputs.at(input));
    if (program.uses.at(input) == Use::IN_PLACE) inPlace.push_back(&inputs.at(input));
  }
  const Layout* place = placeAmong(all, layout.dimensions);
  if (!place) return;
  // An input that only lends its size may hold the same space in another order than the samples have.
  const Layout* const used = placeAmong(inPlace, layout.dimensions);
  if (used && isFieldInSpace(*used) && isFieldInSpace(*place)) place = used;

  layout.matrix = place->matrix;
  // With one expression for all components, the components keep their meaning.
  const bool keepsKind = place == used && node.expression.getNum() == 1 && place->components == layout.components;
  layout.description = keepsKind ? place->description.blended() : place->description.placeOnly();
}

Layout layoutOfResult(const SoCudaCalculator& node, const Fields& fields, const Inputs& inputs,
                      const Program& program) {
  Layout layout{node.doublePrecision.getValue() ? ElementType::DOUBLE : ElementType::FLOAT,
                sizeOfResult(node, fields, inputs, program),
                static_cast<int>(program.results.size()) / (program.isComplex ? 2 : 1)};
  describeResult(layout, node, fields, inputs, program);
  for (int input = 0; input < inputCount; ++input) {
    const Layout& own = inputs.at(input);
    if (program.uses.at(input) == Use::NONE) continue;
    if (realTypeFor(own.type) == ElementType::DOUBLE) layout.type = ElementType::DOUBLE;
    if (own.sampleCount() == 0 && std::ranges::min(layout.dimensions) > 0)
      throw FieldError(*fields.at(input), "the array is empty, so it cannot be sampled");
  }
  return program.isComplex ? layout.as(complexTypeFor(layout.type)) : layout;
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaCalculator, SoCudaNode)

SoCudaCalculator::SoCudaCalculator() {
  SO_NODE_CONSTRUCTOR(SoCudaCalculator);
  SO_CUDA_ADD_FIELD(a, (nullptr), "An input; its axes of length 1 stretch to the result's size");
  SO_CUDA_ADD_FIELD(b, (nullptr), "A second input");
  SO_CUDA_ADD_FIELD(c, (nullptr), "A third input");
  SO_CUDA_ADD_FIELD(d, (nullptr), "A fourth input");
  SO_CUDA_ADD_FIELD(t, (0), "A number for the expression; changing it compiles nothing");
  SO_CUDA_ADD_FIELD(u, (0), "A second such number");
  SO_CUDA_ADD_FIELD(v, (0), "A third such number");
  SO_CUDA_ADD_FIELD(expression, ("a"), "One for each component of the result, or one for all, such as abs(a - b)");
  SO_CUDA_ADD_FIELD(dimensions, (0, 0, 0), "The result's size; 0 0 0 takes it from the inputs");
  SO_CUDA_ADD_FIELD(boundary, (NEAREST), "What neighbours and sample() find beyond the edges");
  SO_CUDA_ADD_FIELD(doublePrecision, (FALSE), "Computes in double precision, as an input of doubles does");
  defineBoundaryEnum(*this);
}

void SoCudaCalculator::compute(Evaluation& run) const {
  const Fields fields{&a, &b, &c, &d};
  Inputs inputs;
  InputForms forms;
  for (int input = 0; input < inputCount; ++input) {
    if (!fields.at(input)->getValue()) continue;
    inputs.at(input) = run.describe(*fields.at(input)).layout();
    forms.at(input) = InputForm::of(inputs.at(input));
  }
  Formula formula{programFor(*this, fields, forms, run),
                  {t.getExact()[0], u.getExact()[0], v.getExact()[0]},
                  readBoundary(boundary)};
  const std::vector<Operand> used = usedInputs(inputs, fields, formula.program, run);
  const Layout layout = layoutOfResult(*this, fields, inputs, formula.program);
  if (isSet(dimensions)) run.blameForSize(dimensions);
  run.apply(Calculate(std::move(formula)), used, layout);
  fuse(Memo::of(*this).applied());
}
