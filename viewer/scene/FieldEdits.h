#pragma once

#include <string>
#include <vector>

class SoField;

/// Edits from the command line. Each disconnects the field, so that no engine undoes it, or throws a UsageError.
namespace viewer {

/// `text` is as in a scene file, but a string needs no quotes.
void setFromText(SoField& field, const std::string& text);

/// For a field that holds one number. It is rounded if that is whole.
void setNumber(SoField& field, double number);

/// The names of an enum field's values. Another field has none.
std::vector<std::string> choiceListOf(const SoField& field);
/// The same, with spaces between them.
std::string choicesOf(const SoField& field);

/// What its class says of it, with its range. It is empty for the fields of Coin's classes.
std::string helpOf(const SoField& field);

}  // namespace viewer
