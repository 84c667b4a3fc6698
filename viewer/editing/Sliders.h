#pragma once

#include "editing/Snapshot.h"

class SoField;

namespace viewer {

/// Gives a field the slider that its class declares, if any, and the value that it stands for while it is not set.
/// `array` may be null.
void addSlider(FieldView& view, const SoField& field, const ArrayFacts* array);

}  // namespace viewer
