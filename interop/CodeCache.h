#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace inventor_cuda {

/// INVENTOR_CUDA_CACHE, or else inventor_cuda in the user's cache folder. Nothing if that variable is set but empty.
std::optional<std::filesystem::path> cacheFolder();
/// Returns whether the folder now exists and only this user can write to it.
bool makePrivateFolder(const std::filesystem::path& folder);

/// Returns the code that `compile` makes, cached in cacheFolder(). `key` must hold all that the code depends on. Cached
/// code gets run, so a folder that others can write to is not used. A missing, full or damaged cache only costs time.
std::string cachedCode(const std::string& key, const std::function<std::string()>& compile);

}  // namespace inventor_cuda
