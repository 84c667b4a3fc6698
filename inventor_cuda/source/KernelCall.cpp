#include "inventor_cuda/source/KernelCall.h"

#include <Inventor/fields/SoFields.h>
#include <Inventor/fields/SoSFDouble.h>
#include <Inventor/fields/SoSFVec3i32.h>
#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "algorithms/core/Elements.h"
#include "algorithms/source/Tokens.h"
#include "inventor_cuda/compute/FilterFields.h"
#include "inventor_cuda/core/CommonGrid.h"

namespace inventor_cuda {
namespace {

using Words = std::vector<std::uint64_t>;

template <class Part>
void append(Words& words, Part part) {
  std::memcpy(&words.emplace_back(), &part, sizeof(part));
}

struct NumberKind {
  const char* fieldType;
  const char* partType;
  int parts;
  const char* zero;  ///< Coin leaves a new field's value undefined.
  void (*read)(const SoField&, Words&);
};

template <class Field, class Part, int parts>
void readParts(const SoField& field, Words& words) {
  const auto value = static_cast<const Field&>(field).getValue();
  if constexpr (std::is_same_v<Field, SoSFTime>) {
    append(words, value.getValue());
  } else if constexpr (parts == 1) {
    append(words, static_cast<Part>(value));
  } else {
    for (int part = 0; part < parts; ++part) append<Part>(words, value[part]);
  }
}

constexpr std::array<NumberKind, 11> numberKinds{{
    {"SFFloat", "float", 1, "0", readParts<SoSFFloat, float, 1>},
    {"SFDouble", "double", 1, "0", readParts<SoSFDouble, double, 1>},
    {"SFTime", "double", 1, "0", readParts<SoSFTime, double, 1>},
    {"SFInt32", "int", 1, "0", readParts<SoSFInt32, std::int32_t, 1>},
    {"SFUInt32", "unsigned", 1, "0", readParts<SoSFUInt32, std::uint32_t, 1>},
    {"SFBool", "bool", 1, "FALSE", readParts<SoSFBool, bool, 1>},
    {"SFVec2f", "float", 2, "0 0", readParts<SoSFVec2f, float, 2>},
    {"SFVec3f", "float", 3, "0 0 0", readParts<SoSFVec3f, float, 3>},
    {"SFVec4f", "float", 4, "0 0 0 0", readParts<SoSFVec4f, float, 4>},
    {"SFColor", "float", 3, "0 0 0", readParts<SoSFColor, float, 3>},
    {"SFVec3i32", "int", 3, "0 0 0", readParts<SoSFVec3i32, std::int32_t, 3>},
}};

const NumberKind* kindOf(SoType type) {
  const auto* const found =
      std::ranges::find_if(numberKinds, [&](const NumberKind& kind) { return type.getName() == kind.fieldType; });
  return found == numberKinds.end() ? nullptr : found;
}

}  // namespace

SoField& DeclaredFields::declare(const SbName& name, SoType type) {
  const std::string_view letters = name.getString();
  constexpr std::string_view identifier = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  if (!isDeclaredName(name) || letters.find_first_not_of(identifier) != std::string_view::npos)
    throw Error(fmt::format("\"{}\" must be a capital letter, and then letters, digits and _", letters));
  if (SoField* known = owner_->getField(name)) {
    if (known->getTypeId() != type)
      throw Error(fmt::format("{} is an {} already", letters, known->getTypeId().getName().getString()));
    return *known;
  }
  const NumberKind* kind = type.isBad() ? nullptr : kindOf(type);
  if (!kind && type != SoSFNode::getClassTypeId()) {
    std::string types = "SFNode";
    for (const NumberKind& known : numberKinds) types += fmt::format(" {}", known.fieldType);
    throw Error(fmt::format("the type of {} must be one of {}", letters, types));
  }
  // A binary file counts an object's fields in a byte, and a kernel's parameters have 4 KiB.
  constexpr std::size_t mostFields = 100;
  if (own_.size() == mostFields) throw Error(fmt::format("it can declare at most {} fields", mostFields));

  own_.push_back({name, std::unique_ptr<SoField>(static_cast<SoField*>(type.createInstance()))});
  SoField& field = *own_.back().field;
  if (kind) field.set(kind->zero);
  field.setContainer(owner_);
  // A binary file declares only the fields that are set.
  field.setDefault(kind == nullptr);
  all_.addField(owner_, name.getString(), &field);
  return field;
}

void DeclaredFields::addNumbers(algorithms::source::Signature& signature, algorithms::source::Call& call) const {
  for (const auto& [name, field] : own_) {
    const NumberKind* kind = kindOf(field->getTypeId());
    if (!kind) continue;
    signature.numbers.push_back({name.getString(), kind->partType, kind->parts});
    kind->read(*field, call.numbers);
  }
}

namespace {

Layout resultLayoutOf(const SoCudaKernel& node, const std::vector<Operand>& inputs) {
  const bool hasSize = node.dimensions.getValue() != SbVec3i32(0, 0, 0);
  if (!hasSize && inputs.empty()) throw FieldError(node.dimensions, "with no input, they must give the result's size");
  Layout layout = inputs.empty() ? Layout{} : inputs[0].layout().asFloating();
  if (isSet(node.type) || node.type.getValue() != SoCudaNode::FLOAT)
    layout.type = static_cast<ElementType>(node.type.getValue());
  if (node.components.getValue() != 0) layout.components = readComponents(node.components);
  if (hasSize) layout.dimensions = readLayout(layout.type, node.dimensions, layout.components).dimensions;
  std::vector<const Layout*> layouts(inputs.size());
  std::ranges::transform(inputs, layouts.begin(), [](const Operand& input) { return &input.layout(); });
  const Layout* const place = placeAmong(layouts, layout.dimensions);
  layout.matrix = place ? place->matrix : identityMatrix;
  layout.description = place ? place->description.placeOnly() : Description();
  return layout;
}

void requireOneIfComplex(const SoField& field, const Layout& layout) {
  if (isComplex(layout.type) && layout.components > 1)
    throw FieldError(field,
                     fmt::format("a kernel's complex array has one component, and this one has {}", layout.components));
}

enum class Use { BY_INDEX, UNKNOWN, IN_PLACE };

/// A body's text shows how it reads an input. An input read through a pointer may be a mask or a table of weights.
Use useOf(std::string_view name, const std::vector<algorithms::source::Token>& tokens) {
  if (std::ranges::count(tokens, "__global__") > 0) return Use::UNKNOWN;
  Use use = Use::BY_INDEX;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (tokens[index] != name) continue;
    const auto ahead = [&](std::size_t by) { return index + by < tokens.size() ? tokens[index + by] : ""; };
    const std::string_view member = ahead(1) == "." ? ahead(2) : "";
    if (std::ranges::count(std::array{"at", "sample", "nx", "ny", "nz", "count"}, member) > 0) continue;
    use = std::max(use, ahead(1) == "[" || member == "array" ? Use::UNKNOWN : Use::IN_PLACE);
  }
  return use;
}

/// Where the source does not tell, inputs of one size are taken to belong together.
void putOnOneGrid(std::vector<Operand>& inputs, const std::vector<const SoSFNode*>& fields,
                  const std::vector<std::string>& names, const std::string& text, Evaluation& run) {
  if (std::ranges::count_if(inputs, isFieldInSpace, &Operand::layout) < 2) return;
  const std::vector<algorithms::source::Token> tokens = algorithms::source::tokensOf(text);
  std::vector<std::size_t> chosen;
  std::vector<const SoSFNode*> chosenFields;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const Layout& layout = inputs[input].layout();
    const Use use = isFieldInSpace(layout) ? useOf(names[input], tokens) : Use::BY_INDEX;
    const bool fitsFirst = chosen.empty() || layout.dimensions == inputs[chosen[0]].layout().dimensions;
    if (use == Use::BY_INDEX || (use == Use::UNKNOWN && !fitsFirst)) continue;
    chosen.push_back(input);
    chosenFields.push_back(fields[input]);
  }
  const std::vector<Operand> arrays = run.describeOnOneGrid(chosenFields);
  for (std::size_t index = 0; index < chosen.size(); ++index) inputs[chosen[index]] = arrays[index];
}

std::array<int, 3> readShape(const SoSFVec3i32& field, const std::array<int, 3>& most) {
  const SbVec3i32& given = field.getValue();
  for (int axis = 0; axis < 3 && given != SbVec3i32(0, 0, 0); ++axis) {
    if (given[axis] < 1 || given[axis] > most[axis])
      throw FieldError(field,
                       fmt::format("its {} must be from 1 to {}, and is {}", "xyz"[axis], most[axis], given[axis]));
  }
  return {given[0], given[1], given[2]};
}

}  // namespace

KernelCall::KernelCall(const SoCudaKernel& node, const DeclaredFields& declared, const std::string& text,
                       Evaluation& run) {
  std::vector<const SoSFNode*> fields;
  std::vector<std::string> names;
  for (const auto& [name, field] : declared.own()) {
    const auto* input = dynamic_cast<const SoSFNode*>(field.get());
    if (!input) continue;
    requireOneIfComplex(*input, operands.emplace_back(run.describe(*input)).layout());
    fields.push_back(input);
    names.emplace_back(name.getString());
  }
  putOnOneGrid(operands, fields, names, text, run);
  for (std::size_t input = 0; input < fields.size(); ++input) {
    const Layout& layout = operands[input].layout();
    signature.inputs.push_back({names[input], layout.type, layout.components});
    signature.isLarge |= algorithms::needsLongIndices(layout);
  }

  signature.text = text;
  const Layout& result = call.result.layout = resultLayoutOf(node, operands);
  requireOneIfComplex(node.components, result);
  for (std::size_t input = 0; input < fields.size(); ++input) {
    signature.inputs[input].isFullSize = operands[input].layout().dimensions == result.dimensions;
    if (operands[input].layout().sampleCount() == 0 && result.sampleCount() > 0)
      throw FieldError(*fields[input], "the array is empty, so it cannot be read");
  }
  declared.addNumbers(signature, call);
  signature.result = {"out", result.type, result.components};
  signature.isLarge |= algorithms::needsLongIndices(result);
  signature.entry = node.entry.getValue().getString();
  signature.boundary = readBoundary(node.boundary);
  signature.isChecked = node.checked.getValue() != FALSE;
}

LaunchShape launchShapeOf(const SoCudaKernel& node, const Dimensions& size) {
  constexpr std::array mostBlocks{INT_MAX, 65535, 65535};
  LaunchShape shape = algorithms::source::shapeCovering(size, readShape(node.block, {1024, 1024, 64}));
  if (node.grid.getValue() != SbVec3i32(0, 0, 0)) shape.grid = readShape(node.grid, mostBlocks);
  if (std::max(shape.grid[1], shape.grid[2]) > mostBlocks[1])
    throw FieldError(node.grid,
                     "it must be set, because a thread for each sample needs over 65535 blocks along y or z");
  if (node.sharedMemory.getValue() < 0) throw FieldError(node.sharedMemory, "it must not be negative");
  shape.sharedBytes = node.sharedMemory.getValue();
  return shape;
}

}  // namespace inventor_cuda
