#pragma once

#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/toolkit/Ref.h>

#include <filesystem>
#include <string>

namespace inventor_cuda::toolkit {

/// Ours, and Coin's draggers and kits.
void initClasses();

/// Whether the file is a scene and not data, by its content or else by its name. Throws a Failure if it cannot be read.
bool isSceneFile(const std::string& path);

/// Whether it is a name for a scene that we write.
bool hasInventorName(const std::string& path);

/// Throws if the scene cannot be read.
Ref<SoSeparator> readSceneFile(const std::string& path);

/// Writes the scene with the children of `view` in front of it, unless that is null. Names of files, which are relative
/// to `folder` in the scene, still lead to the same files from the target. Throws, and leaves an old file whole, if
/// that fails.
void saveScene(SoGroup& root, const SoGroup* view, const std::filesystem::path& folder,
               const std::filesystem::path& target, bool withAbsoluteNames = false);

}  // namespace inventor_cuda::toolkit
