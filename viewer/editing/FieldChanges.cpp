#include "editing/FieldChanges.h"

#include <Inventor/fields/SoMFName.h>
#include <Inventor/fields/SoMFString.h>
#include <Inventor/fields/SoSFName.h>
#include <Inventor/fields/SoSFString.h>
#include <Inventor/fields/SoSFTrigger.h>

#include "Failure.h"
#include "editing/FieldTypes.h"
#include "scene/FieldEdits.h"
#include "scene/ObjectGraph.h"
#include "scene/Ref.h"

namespace viewer {
namespace {

using Kind = FieldView::Kind;

void requireFinite(SoField& field, int item) {
  const Kind kind = kindOf(field);
  const std::string text = kind == Kind::REALS || kind == Kind::COLOR ? textOf(field, item) : "";
  if (text.find("inf") != std::string::npos || text.find("nan") != std::string::npos)
    throw Failure(nameOf(field) + " takes finite numbers only, since a scene file holds no others");
}

void setWhole(SoField& field, const std::string& text) {
  if (auto* string = dynamic_cast<SoSFString*>(&field)) return string->setValue(text.c_str());
  if (auto* name = dynamic_cast<SoSFName*>(&field)) return name->setValue(text.c_str());
  setFromText(field, text);
  const auto* many = dynamic_cast<const SoMField*>(&field);
  for (int item = 0; item < (many ? many->getNum() : 1); ++item) requireFinite(field, item);
}

void setItem(SoMField& field, int item, const std::string& text) {
  if (auto* strings = dynamic_cast<SoMFString*>(&field)) return strings->set1Value(item, text.c_str());
  if (auto* names = dynamic_cast<SoMFName*>(&field)) return names->set1Value(item, text.c_str());
  if (!field.set1(item, text.c_str())) throw Failure('"' + text + "\" is no value for " + nameOf(field));
  requireFinite(field, item);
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
