#include "editing/FieldTypes.h"

#include <Inventor/fields/SoMFName.h>
#include <Inventor/fields/SoMFString.h>
#include <Inventor/fields/SoSFName.h>
#include <Inventor/fields/SoSFString.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace viewer {

FieldView::Kind kindOf(const SoField& field) {
  using enum FieldView::Kind;
  const std::string_view fullName = field.getTypeId().getName().getString();
  // Past its SF or MF.
  const std::string_view name = fullName.substr(std::min<std::size_t>(2, fullName.size()));
  const auto isAmong = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  if (name == "Bool") return FLAG;
  if (name == "Enum") return CHOICE;
  if (name == "Trigger") return TRIGGER;
  if (fullName == "SFNode") return NODE;
  if (isAmong({"String", "Name"})) return STRING;
  if (isAmong({"Color", "ColorRGBA"})) return COLOR;
  if (isAmong({"Int32", "UInt32", "Short", "UShort"})) return INTEGERS;
  if (isAmong({"Float", "Double", "Time", "Rotation", "Plane", "Matrix"})) return REALS;
  if (name.starts_with("Vec") || name.starts_with("Box"))
    return name.ends_with('f') || name.ends_with('d') ? REALS : INTEGERS;
  return isAmong({"Node", "Path", "Engine", "Image", "Image3"}) ? TOO_LARGE : SCENE_TEXT;
}

std::string textOf(SoField& field, int item) {
  if (const auto* one = dynamic_cast<const SoSFString*>(&field)) return one->getValue().getString();
  if (const auto* one = dynamic_cast<const SoSFName*>(&field)) return one->getValue().getString();
  if (const auto* many = dynamic_cast<const SoMFString*>(&field)) return (*many)[item].getString();
  if (const auto* many = dynamic_cast<const SoMFName*>(&field)) return (*many)[item].getString();
  SbString text;
  auto* many = dynamic_cast<SoMField*>(&field);
  many ? many->get1(item, text) : field.get(text);
  return text.getString();
}

std::vector<double> numbersIn(const SoField& field, const std::string& text) {
  using enum FieldView::Kind;
  std::vector<double> numbers;
  if (const FieldView::Kind kind = kindOf(field); kind != INTEGERS && kind != REALS && kind != COLOR) return numbers;
  for (const char* next = text.c_str(); *next != 0;) {
    char* end = nullptr;
    const double number = std::strtod(next, &end);
    if (end != next) numbers.push_back(number);
    next = end == next ? next + 1 : end;
  }
  return numbers;
}

}  // namespace viewer
