#pragma once

#include <filesystem>
#include <string>

/// All give an empty path if there is no such file.
namespace inventor_cuda {

/// The file that Coin will open for this name.
std::filesystem::path findAsCoinDoes(const std::string& name);
std::filesystem::path findTextureAsCoinDoes(const std::string& name);
/// As it did while it read a scene from this folder.
std::filesystem::path findTextureAsCoinDoes(const std::string& name, const std::filesystem::path& folder);

/// For a name from another machine: the longest end of it that leads to a file from `folder`, or from the one above.
std::filesystem::path findMovedFile(const std::filesystem::path& folder, const std::string& name);

}  // namespace inventor_cuda
