#include "editing/FieldChanges.h"

#include <Inventor/fields/SoMFName.h>
#include <Inventor/fields/SoMFString.h>
#include <Inventor/fields/SoSFName.h>
#include <Inventor/fields/SoSFString.h>
#include <Inventor/fields/SoSFTrigger.h>

#include <algorithm>
#include <cfloat>

#include "Failure.h"
#include "editing/FieldTypes.h"
#include "scene/FieldEdits.h"
#include "scene/ObjectGraph.h"
#include "scene/Ref.h"

namespace viewer {
namespace {

using Kind = FieldView::Kind;

/// Coin would read any other number as 0.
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

/// The last one again, or for an empty field any.
std::string nextItemOf(SoMField& field) {
  if (field.getNum() > 0) return textOf(field, field.getNum() - 1);
  switch (kindOf(field)) {
    case Kind::STRING: return "";
    case Kind::CHOICE: return choiceListOf(field).empty() ? "" : choiceListOf(field).front();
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

}  // namespace viewer
