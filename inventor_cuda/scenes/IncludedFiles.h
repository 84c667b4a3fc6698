#pragma once

#include <filesystem>
#include <string>

/// These functions return an empty path if there is no such file.
namespace inventor_cuda {

/// The file that Coin will open for this name.
std::filesystem::path findAsCoinDoes(const std::string& name);
std::filesystem::path findTextureAsCoinDoes(const std::string& name);
/// The texture file that Coin found while it read a scene from this folder.
std::filesystem::path findTextureAsCoinDoes(const std::string& name, const std::filesystem::path& folder);

/// For a path from another machine: finds the longest tail of the path that names a file in `folder` or its parent.
std::filesystem::path findMovedFile(const std::filesystem::path& folder, const std::string& name);

}  // namespace inventor_cuda
