#include "scene/FieldEdits.h"

#include <Inventor/SoInput.h>
#include <Inventor/errors/SoReadError.h>
#include <Inventor/fields/SoFieldContainer.h>
#include <Inventor/fields/SoFields.h>
#include <Inventor/fields/SoMFDouble.h>
#include <Inventor/fields/SoSFDouble.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

#include "Failure.h"
#include "scene/ObjectGraph.h"

namespace viewer {
namespace {

std::string fullNameOf(const SoField& field) { return labelOf(*field.getContainer()) + '.' + nameOf(field); }

/// Coin 4.0.0 would copy such a number past the end of a buffer.
bool hasLongNumber(const std::string& text) {
  constexpr int longest = 400;
  int run = 0;
  return std::ranges::any_of(
      text, [&](unsigned char letter) { return (run = std::isxdigit(letter) ? run + 1 : 0) > longest; });
}

/// Whether all of the text was a value for the field. Coin's complaints are about a file that does not exist.
bool readWhole(SoField& field, const std::string& text) {
  const bool isText = dynamic_cast<SoSFString*>(&field) || dynamic_cast<SoMFString*>(&field);
  if (!isText && hasLongNumber(text)) return false;
  // SoField::set() would accept "0.1x", or two numbers for one.
  const std::string closed = text + " }";
  SoInput in;
  in.setBuffer(closed.data(), closed.size());
  SoErrorCB* const handler = SoReadError::getHandlerCallback();
  void* const closure = SoReadError::getHandlerData();
  SoReadError::setHandlerCallback([](const SoError* /*error*/, void* /*closure*/) {}, nullptr);
  char next = 0;
  const bool isWhole = field.read(&in, "value") && in.read(next) && next == '}' && !in.read(next);
  SoReadError::setHandlerCallback(handler, closure);
  return isWhole;
}

template <class Field, class Number>
bool assign(SoField& field, double number) {
  auto* typed = dynamic_cast<Field*>(&field);
  using Limits = std::numeric_limits<Number>;
  const double fitted =
      std::clamp<double>(Limits::is_integer ? std::round(number) : number, Limits::lowest(), Limits::max());
  if (typed) typed->setValue(static_cast<Number>(fitted));
  return typed != nullptr;
}

}  // namespace

void setFromText(SoField& field, const std::string& text) {
  field.disconnect();
  const bool isBare = !text.starts_with('"');
  if (auto* string = dynamic_cast<SoSFString*>(&field); string && isBare) return string->setValue(text.c_str());
  if (auto* strings = dynamic_cast<SoMFString*>(&field); strings && isBare && !text.starts_with('[')) {
    return strings->setValue(text.c_str());
  }
  if (readWhole(field, text)) return;
  const std::string choices = choicesOf(field);
  const std::string type = field.getTypeId().getName().getString();
  throw UsageError('"' + text + "\" is no value for " + fullNameOf(field) + ", which takes " +
                   (choices.empty() ? "an " + type + " as a scene file writes it" : "one of " + choices));
}

void setNumber(SoField& field, double number) {
  field.disconnect();
  const bool isSet = assign<SoSFFloat, float>(field, number) || assign<SoMFFloat, float>(field, number) ||
                     assign<SoSFDouble, double>(field, number) || assign<SoMFDouble, double>(field, number) ||
                     assign<SoSFInt32, std::int32_t>(field, number) ||
                     assign<SoSFUInt32, std::uint32_t>(field, number) || assign<SoSFShort, short>(field, number);
  if (!isSet)
    throw UsageError("--sweep moves one number, and " + fullNameOf(field) + " is an " +
                     field.getTypeId().getName().getString());
}

std::vector<std::string> choiceListOf(const SoField& field) {
  std::vector<std::string> names;
  const auto list = [&](const auto* choice) {
    for (int index = 0; choice && index < choice->getNumEnums(); ++index) {
      SbName name;
      choice->getEnum(index, name);
      names.emplace_back(name.getString());
    }
  };
  list(dynamic_cast<const SoSFEnum*>(&field));
  list(dynamic_cast<const SoMFEnum*>(&field));
  return names;
}

std::string choicesOf(const SoField& field) {
  std::string names;
  for (const std::string& name : choiceListOf(field)) names.append(names.empty() ? "" : " ").append(name);
  return names;
}

}  // namespace viewer
