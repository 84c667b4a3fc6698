#include "scene/FieldEdits.h"

#include <Inventor/fields/SoFieldContainer.h>
#include <Inventor/fields/SoFields.h>
#include <Inventor/fields/SoMFDouble.h>
#include <Inventor/fields/SoSFDouble.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/FieldInfo.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "Failure.h"
#include "scene/ObjectGraph.h"

namespace viewer {
namespace {

std::string fullNameOf(const SoField& field) { return labelOf(*field.getContainer()) + '.' + nameOf(field); }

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
  const bool isTriple = dynamic_cast<SoSFVec3f*>(&field) || dynamic_cast<SoSFVec3i32*>(&field);
  const bool isOneForThree = isTriple && text.find_first_of(" \t,") == std::string::npos;
  if (inventor_cuda::setExactly(field, isOneForThree ? text + ' ' + text + ' ' + text : text)) return;
  const std::string choices = choicesOf(field);
  const std::string type = field.getTypeId().getName().getString();
  throw UsageError('"' + text + "\" is no value for " + fullNameOf(field) + ", which takes " +
                   (choices.empty() ? "an " + type + " as a scene file writes it" : "one of " + choices));
}

void setNumber(SoField& field, double number) {
  field.disconnect();
  if (auto* exact = dynamic_cast<inventor_cuda::ExactFloat*>(&field)) return exact->setExact({number});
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

std::string helpOf(const SoField& field) {
  const inventor_cuda::FieldInfo* info = inventor_cuda::infoOf(field);
  if (!info) return "";
  return info->help + (info->range ? ". It must be " + info->range->text() : "") + '.';
}

}  // namespace viewer
