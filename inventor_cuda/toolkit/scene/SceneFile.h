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

/// Whether the path ends in .iv or .ivz, with or without .gz.
bool hasInventorName(const std::string& path);

/// Throws if the scene cannot be read.
Ref<SoSeparator> readSceneFile(const std::string& path);

/// Writes the scene, with the children of `view` first unless `view` is null. File names that are relative to `folder`
/// are rewritten to lead to the same files from `target`. On failure it throws and leaves an old file intact.
void saveScene(SoGroup& root, const SoGroup* view, const std::filesystem::path& folder,
               const std::filesystem::path& target, bool withAbsoluteNames = false);

}  // namespace inventor_cuda::toolkit
