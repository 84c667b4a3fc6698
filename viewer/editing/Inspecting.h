#pragma once

#include <map>
#include <string>

#include "editing/SceneIndex.h"

namespace viewer {

/// The first value that shows, for each field with many that is not on its first page.
using FieldPages = std::map<std::string, int>;

/// `array` is what is known of the object's array, or null. The ends of some sliders come from it.
Inspection inspect(const SceneIndex& scene, SoFieldContainer& object, const FieldPages& pages, const ArrayFacts* array);

}  // namespace viewer
