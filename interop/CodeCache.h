#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace inventor_cuda {

/// INVENTOR_CUDA_CACHE, or else inventor_cuda in the user's cache folder. Nothing if the first is set and empty.
std::optional<std::filesystem::path> cacheFolder();
/// Returns whether it is there, and nobody else can write into it.
bool makePrivateFolder(const std::filesystem::path& folder);

/// The code that `compile` makes, kept in that folder under a key that holds all that it depends on. What is in it gets
/// run, so it is not used if anybody else can write there. A cache that is missing, full or damaged only costs time.
std::string cachedCode(const std::string& key, const std::function<std::string()>& compile);

}  // namespace inventor_cuda
