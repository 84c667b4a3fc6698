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
  std::string text;         ///< In scene file syntax, but a string has no quotes.
  std::optional<int> item;  ///< The index of one value in a multiple-value field.
  Action action = Action::SET;
};

/// `text` is in scene file syntax, but a string needs no quotes. This function and the next disconnect the field, so
/// that no engine undoes the change. Both throw a UsageError for an unsuitable value.
void setFromText(SoField& field, const std::string& text);

/// For a field that holds one number. The number is rounded for an integer field.
void setNumber(SoField& field, double number);

/// The names of an enum field's values. Empty for other fields.
std::vector<std::string> choiceListOf(const SoField& field);
/// The same, with spaces between them.
std::string choicesOf(const SoField& field);

/// The field's help text, with its range. Empty for the fields of Coin's classes.
std::string helpOf(const SoField& field);

/// The editor that a field gets, by its type alone.
FieldKind kindOf(const SoField& field);

/// One value in scene file syntax, or a string without quotes. `item` is the index in a multiple-value field.
std::string textOf(SoField& field, int item);

/// The numbers in `text`. Empty unless the field is numeric.
std::vector<double> numbersIn(const SoField& field, const std::string& text);

/// Disconnects any engine that drives the field. Throws if the text is not a valid value.
void changeField(Edit& edit, SoFieldContainer& object, const FieldEdit& change);

/// Throws unless the name is valid after DEF. Coin would replace invalid characters with underscores.
void requireName(const std::string& name);

/// Throws if `whole`, which is to hold `part`, can be reached from `part`. Coin would follow the cycle until the stack
/// overflows.
void requireNoCycle(const SoFieldContainer& whole, SoFieldContainer& part);

/// `text` is in scene file syntax, but a string is taken literally.
void setItem(SoMField& field, int item, const std::string& text);

/// Throws if the object has no such field.
SoField& fieldNamed(const SoFieldContainer& object, const std::string& name);

}  // namespace inventor_cuda::toolkit
