#include "algorithms/calculator/Builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "algorithms/core/Elements.h"

namespace inventor_cuda::algorithms::calculator {
namespace {

/// These bound the time that NVRTC takes, and the memory of a build.
constexpr std::size_t mostSteps = 2000;
constexpr std::size_t mostDrafts = 50 * mostSteps;

[[noreturn]] void refuseLength() {
  throw Error(fmt::format("it is too long: it needs more than {} steps; spread it over several nodes", mostSteps));
}

}  // namespace

InputForm InputForm::of(const Layout& layout) {
  return {layout.type,
          layout.components,
          {layout.dimensions[0] == 1, layout.dimensions[1] == 1, layout.dimensions[2] == 1}};
}

int Builder::add(const Instruction& instruction) {
  const auto [place, isNew] = places_.emplace(instruction, static_cast<int>(instructions_.size()));
  if (isNew) instructions_.push_back(instruction);
  if (instructions_.size() > mostDrafts) refuseLength();
  return place->second;
}

int Builder::constant(double number) { return add({.constantBits = std::bit_cast<std::uint64_t>(number)}); }

std::optional<double> Builder::constantIn(int instruction) const {
  const Instruction& found = instructions_.at(instruction);
  return found.code == Code::CONSTANT ? std::optional(constantOf(found)) : std::nullopt;
}

bool Builder::isComparison(int instruction) const {
  const Code code = instructions_.at(instruction).code;
  return code >= Code::LESS && code <= Code::OR;
}

int Builder::apply(Code code, int p, int q, int r) {
  const std::optional<double> first = constantIn(p);
  const std::optional<double> second = q < 0 ? first : constantIn(q);
  const std::optional<double> third = r < 0 ? first : constantIn(r);
  if (!first || !second || !third) return add({code, {p, q, r}});
  double result = 0;
  applyOnHost(code, &*first, &*second, &*third, &result, 1);
  return constant(result);
}

Value Builder::load(int input, int component, const std::array<int, 3>& offsets, bool isAbsolute) {
  const int parts = isComplex(inputs_.at(input).value_or(InputForm{}).type) ? 2 : 1;
  const auto partAt = [&](int part) {
    return add({Code::LOAD, offsets, 0, input, component * parts + part, isAbsolute});
  };
  return {partAt(0), parts == 2 ? partAt(1) : -1};
}

Value Builder::neighbor(int input, int component, std::array<int, 3> offsets) {
  for (int axis = 0; axis < 3; ++axis) {
    int& offset = offsets[axis];
    if (offset >= 0) offset = apply(Code::RINT, offset);
    if (offset >= 0 && (inputs_.at(input).value_or(InputForm{}).isFlat[axis] || constantIn(offset) == 0.0)) offset = -1;
  }
  return load(input, component, offsets, false);
}

Value Builder::sample(int input, int component, std::array<int, 3> position) {
  for (int axis = 0; axis < 3; ++axis) {
    if (inputs_.at(input).value_or(InputForm{}).isFlat[axis]) {
      position[axis] = -1;
    } else if (position[axis] < 0) {
      position[axis] = variable(Code::POSITION, axis);
    }
  }
  return interpolate(input, component, position, 2);
}

Value Builder::interpolate(int input, int component, std::array<int, 3> position, int axis) {
  if (axis < 0) return load(input, component, position, true);
  const int exact = position[axis];
  if (exact < 0 || instructions_[exact].code == Code::POSITION)
    return interpolate(input, component, position, axis - 1);
  position[axis] = apply(Code::FLOOR, exact);
  const int fraction = apply(Code::SUBTRACT, exact, position[axis]);
  const Value low = interpolate(input, component, position, axis - 1);
  if (constantIn(fraction) == 0.0) return low;
  position[axis] = apply(Code::ADD, position[axis], constant(1));
  const Value high = interpolate(input, component, position, axis - 1);
  return {apply(Code::MIX, low.re, high.re, fraction),
          low.isComplex() ? apply(Code::MIX, low.im, high.im, fraction) : -1};
}

std::vector<bool> Builder::findNeeded(const std::vector<int>& results) const {
  std::vector<bool> isNeeded(instructions_.size());
  for (const int result : results) isNeeded[result] = true;
  for (std::size_t place = instructions_.size(); place-- > 0;) {
    for (const int argument : instructions_[place].arguments) {
      if (isNeeded[place] && argument >= 0) isNeeded[argument] = true;
    }
  }
  return isNeeded;
}

Program Builder::finish(const std::vector<Value>& components) {
  Program program;
  program.isComplex = std::ranges::any_of(components, &Value::isComplex);
  for (const Value& component : components) {
    program.results.push_back(component.re);
    if (program.isComplex) program.results.push_back(component.isComplex() ? component.im : constant(0));
  }

  const std::vector<bool> isNeeded = findNeeded(program.results);
  std::vector<int> newPlaces(instructions_.size());
  for (std::size_t place = 0; place < instructions_.size(); ++place) {
    if (!isNeeded[place]) continue;
    newPlaces[place] = static_cast<int>(program.instructions.size());
    Instruction& kept = program.instructions.emplace_back(instructions_[place]);
    for (int& argument : kept.arguments) argument = argument < 0 ? -1 : newPlaces[argument];
    if (kept.code != Code::LOAD) continue;
    const InputForm form = inputs_.at(kept.index).value_or(InputForm{});
    if (kept.part >= partsPerSample({form.type, {}, form.components})) {
      throw Error(fmt::format("the input {} has {} components, and the result has more; name one, as in {}.x",
                              "abcd"[kept.index], form.components, "abcd"[kept.index]));
    }
    program.uses.at(kept.index) =
        std::max(program.uses.at(kept.index), kept.isAbsolute ? Program::Use::SAMPLED : Program::Use::IN_PLACE);
  }
  if (program.instructions.size() > mostSteps) refuseLength();
  for (int& result : program.results) result = newPlaces[result];
  return program;
}

}  // namespace inventor_cuda::algorithms::calculator
