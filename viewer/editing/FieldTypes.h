#pragma once

#include "editing/Snapshot.h"

class SoField;

namespace viewer {

/// The editor that a field gets, by its type alone.
FieldView::Kind kindOf(const SoField& field);

/// One value as a scene file has it, or a string as it is. `item` is for a field that has many.
std::string textOf(SoField& field, int item);

/// None unless the field is of numbers.
std::vector<double> numbersIn(const SoField& field, const std::string& text);

}  // namespace viewer
