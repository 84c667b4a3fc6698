#pragma once

#include <filesystem>
#include <string>

namespace inventor_cuda {

/// Looks beside the scene, and then on Coin's search path. If the file is nowhere, this gives the first place that was
/// tried, for the error to name.
std::filesystem::path findFileOfScene(const std::filesystem::path& sceneFolder, const std::string& name);

}  // namespace inventor_cuda
