#include "inventor_cuda/source/DeclaredFields.h"

#include <Inventor/fields/SoFields.h>
#include <Inventor/fields/SoSFDouble.h>
#include <Inventor/fields/SoSFVec3i32.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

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

}  // namespace inventor_cuda
