#pragma once

#include <optional>
#include <string>
#include <vector>

class SoField;
class SoFieldContainer;
class SoMField;

/// Fields by their names, and their values as text.
namespace inventor_cuda::toolkit {

class Edit;

enum class FieldKind { FLAG, CHOICE, INTEGERS, REALS, COLOR, STRING, NODE, TRIGGER, SCENE_TEXT, TOO_LARGE };

struct FieldEdit {
  enum class Action { SET, RESET, APPEND, REMOVE };

  std::string field;
  std::string text;         ///< As in a scene file, but a string as it is.
  std::optional<int> item;  ///< One value of a field that has many.
  Action action = Action::SET;
};

/// `text` is as in a scene file, but a string needs no quotes. This and the next disconnect the field, so that no
/// engine undoes the change, or throw a UsageError.
void setFromText(SoField& field, const std::string& text);

/// For a field that holds one number. It is rounded if that is whole.
void setNumber(SoField& field, double number);

/// The names of an enum field's values. Another field has none.
std::vector<std::string> choiceListOf(const SoField& field);
/// The same, with spaces between them.
std::string choicesOf(const SoField& field);

/// What its class says of it, with its range. It is empty for the fields of Coin's classes.
std::string helpOf(const SoField& field);

/// The editor that a field gets, by its type alone.
FieldKind kindOf(const SoField& field);

/// One value as a scene file has it, or a string as it is. `item` is for a field that has many.
std::string textOf(SoField& field, int item);

/// None unless the field is of numbers.
std::vector<double> numbersIn(const SoField& field, const std::string& text);

/// An engine that drove the field is disconnected. It throws if the text is no value for it.
void changeField(Edit& edit, SoFieldContainer& object, const FieldEdit& change);

/// Throws unless it is fit for DEF. Coin would put an underscore for what it cannot write.
void requireName(const std::string& name);

/// Throws if the part leads to the whole that is to hold it. Coin would follow a cycle until the stack runs out.
void requireNoCycle(const SoFieldContainer& whole, SoFieldContainer& part);

/// A string stays text, and any other value is as in a scene file.
void setItem(SoMField& field, int item, const std::string& text);

/// Throws if there is none.
SoField& fieldNamed(const SoFieldContainer& object, const std::string& name);

}  // namespace inventor_cuda::toolkit
