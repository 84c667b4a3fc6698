#pragma once

#include <Inventor/nodes/SoSeparator.h>

#include <string>

#include "scene/Ref.h"

namespace viewer {

/// A scene that holds an SoCudaFile named `data` and an SoCudaColorMap named `colors`, and draws nothing yet.
Ref<SoSeparator> makeDataScene(const std::string& path);

/// Reads the file of such a scene, and adds what suits its array.
void addDataView(SoSeparator& scene);

}  // namespace viewer
