#pragma once

#include <filesystem>

#include "editing/SceneIndex.h"

namespace viewer {

/// Writes the scene with the children of `view` in front of it, unless that is null. Names of files, which are relative
/// to `folder` in the scene, still lead to the same files from the target. Throws, and leaves an old file whole, if
/// that fails.
void saveScene(const SceneIndex& scene, const SoGroup* view, const std::filesystem::path& folder,
               const std::filesystem::path& target);

}  // namespace viewer
