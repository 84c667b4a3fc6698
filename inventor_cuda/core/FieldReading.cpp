#include "inventor_cuda/core/FieldReading.h"

#include <Inventor/SoInput.h>
#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFEnum.h>
#include <Inventor/fields/SoSFNode.h>
#include <Inventor/lists/SoTypeList.h>
#include <fmt/format.h>

#include <array>
#include <string_view>

#include "interop/Error.h"
#include "inventor_cuda/core/Reports.h"

namespace inventor_cuda {
namespace {

std::optional<SbName> nameAhead(SoInput& in) {
  SbName name;
  if (!in.read(name, TRUE)) return std::nullopt;
  in.putBack(name.getString());
  return name;
}

std::string mistakeInNode(SoInput& in) {
  char next = 0;
  if (!in.read(next)) return "";
  in.putBack(next);
  if (next == '"') return "it takes a node, such as SoCudaFile { filename \"NAME\" }, and not a text";
  if (std::string_view("[-.0123456789").find(next) != std::string_view::npos)
    return "it takes a node, such as SoCudaBufferObject { values [ 1, 2, 1 ] }, and not numbers";
  if (nameAhead(in) != SbName("SoCudaStatistics")) return "";
  return "it takes a node, such as SoCudaReduce; SoCudaStatistics drives numbers, as in t = SoCudaStatistics { } . "
         "mean";
}

std::string mistakeInChoice(SoInput& in, const SoSFEnum& choice) {
  const std::optional<SbName> given = nameAhead(in);
  if (!given) return "";
  std::string names;
  for (int index = 0; index < choice.getNumEnums(); ++index) {
    SbName name;
    choice.getEnum(index, name);
    if (name == *given || *given == "IS") return "";
    names += fmt::format(" {}", name.getString());
  }
  return fmt::format("{} is none of{}", given->getString(), names);
}

/// If this were inlined, its messages would take stack space at each level of a nested scene.
[[gnu::noinline]] std::string mistakeAhead(SoInput& in, const SoField& field) {
  if (in.isBinary()) return "";
  if (dynamic_cast<const SoSFNode*>(&field)) return mistakeInNode(in);
  if (dynamic_cast<const SoSFBool*>(&field)) {
    const SbName given = nameAhead(in).value_or("TRUE");
    return given == "TRUE" || given == "FALSE" || given == "IS" ? "" : "it takes TRUE or FALSE";
  }
  const auto* choice = dynamic_cast<const SoSFEnum*>(&field);
  return choice ? mistakeInChoice(in, *choice) : "";
}

std::string formOf(const SoField& field) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> forms{{
      {"SFBool", "TRUE or FALSE"},
      {"SFFloat", "a number"},
      {"SFInt32", "a whole number"},
      {"SFVec2f", "two numbers, with no comma"},
      {"SFVec3f", "three numbers, with no commas"},
      {"SFVec3i32", "three whole numbers, with no commas"},
      {"SFMatrix", "16 numbers, with no commas"},
  }};
  const std::string type = field.getTypeId().getName().getString();
  for (const auto& [known, form] : forms) {
    if (type == known) return std::string(form);
  }
  return "an " + type;
}

}  // namespace

std::optional<std::string> readValueOrMistake(SoInput& in, SoField& field, const SbName& name) {
  if (std::string mistake = mistakeAhead(in, field); !mistake.empty()) return mistake;
  bool sawCause = false;
  const ReadErrorFilter filter([&](const SoError& error) {
    const bool hasCause = error.getDebugString().find("Couldn't read value for field") < 0;
    sawCause |= hasCause;
    return hasCause;
  });
  if (field.read(&in, name)) return std::nullopt;
  return sawCause ? "" : "it takes " + formOf(field);
}

void readDeclarationList(SoInput& in, const SbName& keyword, const Declare& declare) {
  char next = 0;
  bool isIntact = in.read(next) && next == '[';
  while (isIntact && in.read(next)) {
    if (next == ']') return;
    if (next == ',') continue;
    in.putBack(next);
    isIntact = readDeclaration(in, declare);
  }
  throw Error(fmt::format("expected a list like [ SFFloat cutoff, SFNode input ] after \"{}\"", keyword.getString()));
}

bool readDeclaration(SoInput& in, const Declare& declare) {
  SbName type;
  SbName name;
  if (!in.read(type, TRUE) || !in.read(name, TRUE)) return false;
  declare(type, name);
  return true;
}

SoType findKnownType(const SbName& name, SoType base) {
  SoTypeList types;
  const std::string_view sought = name.getString();
  for (int index = 0, count = SoType::getAllDerivedFrom(base, types); index < count; ++index) {
    const std::string_view known = types[index].getName().getString();
    if (sought == known || (sought.starts_with("So") && sought.substr(2) == known)) return types[index];
  }
  return SoType::badType();
}

}  // namespace inventor_cuda
