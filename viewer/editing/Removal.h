#pragma once

#include <inventor_cuda/toolkit/scene/Edit.h>

#include "Toolkit.h"
#include "editing/SceneIndex.h"

namespace viewer {

/// Takes an object out wherever it is. Those that read a compute node get its input instead.
void removeObject(Edit& edit, const SceneIndex& scene, SoFieldContainer& object);

/// After an edit: if nothing holds the array any more, it stays in the scene on its own.
void keepInScene(Edit& edit, SoGroup& root, SoCudaNode& array);

}  // namespace viewer
