#pragma once

#include <filesystem>

namespace viewer {

/// Coin drops comments. If the file has any, this copies it to a free name that ends in ~, and returns that.
std::filesystem::path keepCommentedCopy(const std::filesystem::path& path);

}  // namespace viewer
