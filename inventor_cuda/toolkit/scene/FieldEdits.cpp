#include <Inventor/fields/SoFieldContainer.h>
#include <Inventor/fields/SoFields.h>
#include <Inventor/fields/SoMFDouble.h>
#include <Inventor/fields/SoMFName.h>
#include <Inventor/fields/SoMFString.h>
#include <Inventor/fields/SoSFDouble.h>
#include <Inventor/fields/SoSFName.h>
#include <Inventor/fields/SoSFString.h>
#include <Inventor/fields/SoSFTrigger.h>
#include <fmt/ranges.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/FieldInfo.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/Ref.h>
#include <inventor_cuda/toolkit/scene/Edit.h>
#include <inventor_cuda/toolkit/scene/FieldEdits.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string_view>

namespace inventor_cuda::toolkit {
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
  if (setExactly(field, isOneForThree ? text + ' ' + text + ' ' + text : text)) return;
  const std::string choices = choicesOf(field);
  const std::string type = field.getTypeId().getName().getString();
  throw UsageError('"' + text + "\" is no value for " + fullNameOf(field) + ", which takes " +
                   (choices.empty() ? "an " + type + " as a scene file writes it" : "one of " + choices));
}

void setNumber(SoField& field, double number) {
  field.disconnect();
  if (auto* exact = dynamic_cast<ExactFloat*>(&field)) return exact->setExact({number});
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

std::string choicesOf(const SoField& field) { return fmt::to_string(fmt::join(choiceListOf(field), " ")); }

std::string helpOf(const SoField& field) {
  const FieldInfo* info = infoOf(field);
  if (!info) return "";
  return info->help + (info->range ? ". It must be " + info->range->text() : "") + '.';
}

FieldKind kindOf(const SoField& field) {
  using enum FieldKind;
  const std::string_view fullName = field.getTypeId().getName().getString();
  // Skip the prefix SF or MF.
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
  using enum FieldKind;
  std::vector<double> numbers;
  if (const FieldKind kind = kindOf(field); kind != INTEGERS && kind != REALS && kind != COLOR) return numbers;
  for (const char* next = text.c_str(); *next != 0;) {
    char* end = nullptr;
    const double number = std::strtod(next, &end);
    if (end != next) numbers.push_back(number);
    next = end == next ? next + 1 : end;
  }
  return numbers;
}

namespace {

/// Coin would read a number that is not finite as 0.
void requireFinite(const SoField& field, const std::string& text) {
  const std::string_view type = field.getTypeId().getName().getString();
  const bool isDouble = type.ends_with('d') || type.ends_with("Double") || type.ends_with("Time");
  const auto fits = [&](double number) { return std::abs(number) <= (isDouble ? DBL_MAX : FLT_MAX); };
  if (!std::ranges::all_of(numbersIn(field, text), fits))
    throw Failure(nameOf(field) + " takes finite numbers only, and no more than " + (isDouble ? "1.7e308" : "3.4e38"));
}

void setWhole(SoField& field, const std::string& text) {
  if (auto* string = dynamic_cast<SoSFString*>(&field)) return string->setValue(text.c_str());
  if (auto* name = dynamic_cast<SoSFName*>(&field)) return name->setValue(text.c_str());
  setFromText(field, text);
}

/// The text of a value to append: a copy of the last one, or any valid value if the field is empty.
std::string nextItemOf(SoMField& field) {
  if (field.getNum() > 0) return textOf(field, field.getNum() - 1);
  switch (kindOf(field)) {
    case FieldKind::STRING: return "";
    case FieldKind::CHOICE: return choiceListOf(field).empty() ? "" : choiceListOf(field).front();
    // A value takes as many of these as it needs.
    default: return "1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1";
  }
}

void reset(SoField& field) {
  const SoType type = field.getContainer()->getTypeId();
  const Ref<SoFieldContainer> fresh(type.canCreateInstance() ? static_cast<SoFieldContainer*>(type.createInstance())
                                                             : nullptr);
  const SoField* usual = fresh ? fresh->getField(nameOf(field).c_str()) : nullptr;
  if (!usual) throw Failure("the scene declares " + nameOf(field) + " itself, so it has no default");
  field.copyFrom(*usual);
  field.setDefault(TRUE);
}

bool changesNothing(SoField& field, const FieldEdit& change) {
  if (field.isConnected() || field.isIgnored()) return false;
  if (change.action == FieldEdit::Action::RESET) return field.isDefault();
  const bool isOneValue = change.item || !dynamic_cast<SoMField*>(&field);
  return change.action == FieldEdit::Action::SET && !field.isDefault() && isOneValue &&
         textOf(field, change.item.value_or(0)) == change.text;
}

}  // namespace

void requireName(const std::string& name) {
  const bool isValid =
      name.empty() || (SbName::isBaseNameStartChar(name[0]) &&
                       std::ranges::all_of(name, [](char letter) { return SbName::isBaseNameChar(letter); }));
  if (!isValid) throw UsageError("a name starts with a letter, and has no spaces, quotes, dots, braces or plus signs");
}

void requireNoCycle(const SoFieldContainer& whole, SoFieldContainer& part) {
  if (leadsTo(part, whole)) throw UsageError(labelOf(part) + " needs " + labelOf(whole) + ", so that is a cycle");
}

void setItem(SoMField& field, int item, const std::string& text) {
  if (auto* strings = dynamic_cast<SoMFString*>(&field)) return strings->set1Value(item, text.c_str());
  if (auto* names = dynamic_cast<SoMFName*>(&field)) return names->set1Value(item, text.c_str());
  if (!field.set1(item, text.c_str())) throw Failure('"' + text + "\" is no value for " + nameOf(field));
}

SoField& fieldNamed(const SoFieldContainer& object, const std::string& name) {
  SoField* field = object.getField(name.c_str());
  if (!field) throw Failure(labelOf(object) + " has no field \"" + name + '"');
  return *field;
}

void changeField(Edit& edit, SoFieldContainer& object, const FieldEdit& change) {
  using enum FieldEdit::Action;
  SoField& field = fieldNamed(object, change.field);
  if (auto* trigger = dynamic_cast<SoSFTrigger*>(&field)) return trigger->setValue();
  auto* many = dynamic_cast<SoMField*>(&field);
  const int item = change.item.value_or(0);
  if (((change.item || change.action == REMOVE) && (!many || item < 0 || item >= many->getNum())) ||
      (change.action == APPEND && !many))
    throw Failure(change.field + " has no value " + std::to_string(item));
  if (changesNothing(field, change)) return;

  requireFinite(field, change.text);
  edit.remember(field);
  field.disconnect();
  field.setIgnored(FALSE);
  switch (change.action) {
    case SET: return change.item ? setItem(*many, item, change.text) : setWhole(field, change.text);
    case RESET: return reset(field);
    case APPEND: return setItem(*many, many->getNum(), nextItemOf(*many));
    case REMOVE: return many->deleteValues(item, 1);
  }
}

}  // namespace inventor_cuda::toolkit
