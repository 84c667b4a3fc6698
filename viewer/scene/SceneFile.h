#pragma once

#include <Inventor/nodes/SoSeparator.h>

#include <string>

#include "scene/Ref.h"

namespace viewer {

/// Ours, and Coin's draggers and kits.
void initClasses();

/// Whether the file is a scene and not data, by its content or else by its name. Throws a Failure if it cannot be read.
bool isSceneFile(const std::string& path);

/// Whether it is a name for a scene that we write.
bool hasInventorName(const std::string& path);

/// Throws if the scene cannot be read.
Ref<SoSeparator> readSceneFile(const std::string& path);

}  // namespace viewer
