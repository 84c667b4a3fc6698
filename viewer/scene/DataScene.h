#pragma once

#include <Inventor/SbRotation.h>
#include <Inventor/nodes/SoSeparator.h>

#include <string>

#include "scene/Ref.h"

namespace viewer {

/// A scene that holds an SoCudaFile named `data` and an SoCudaColorMap named `colors`, and draws nothing yet.
Ref<SoSeparator> makeDataScene(const std::string& path);

/// Whether an object of this name is in such a scene before its view is.
inline bool precedesDataView(const std::string& name) { return name == "data" || name == "colors"; }

/// Reads the file of such a scene, and adds what suits its array. Returns the camera's orientation for it.
SbRotation addDataView(SoSeparator& scene);

}  // namespace viewer
