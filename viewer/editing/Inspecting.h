#pragma once

#include <map>
#include <string>

#include "editing/SceneIndex.h"
#include "editing/Snapshot.h"

class SoField;

namespace viewer {

/// Gives a field the slider that its class declares, if any, and the value that it stands for while it is not set.
/// `array` may be null.
void addSlider(FieldView& view, const SoField& field, const ArrayFacts* array);

/// For each multiple-value field that is not on its first page, the index of the first value shown.
using FieldPages = std::map<std::string, int>;

/// `array` is what is known of the object's array, or null. The ends of some sliders come from it.
Inspection inspect(const SceneIndex& scene, SoFieldContainer& object, const FieldPages& pages, const ArrayFacts* array);

}  // namespace viewer
