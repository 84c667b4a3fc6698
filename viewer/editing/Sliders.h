#pragma once

#include "editing/Snapshot.h"

class SoFieldContainer;

namespace viewer {

/// Some names mean the same in every class that has them. This gives such a field a slider, and the value that it
/// stands for while it is not set. Any other field keeps the editor of its type. `array` may be null.
void suitToMeaning(FieldView& field, const SoFieldContainer& object, const ArrayFacts* array);

}  // namespace viewer
