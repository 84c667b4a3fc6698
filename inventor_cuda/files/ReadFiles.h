#pragma once

#include <filesystem>
#include <vector>

class SoNode;

/// The files that a scene reads, and that saving must therefore not replace.
namespace inventor_cuda {

/// Remembers the files for as long as the root lives. The first is the scene's own file, which included the others.
void rememberScene(SoNode& root, std::vector<std::filesystem::path> files);

/// The files of the node, of all that it leads to, and of each remembered scene that it is part of: data with its
/// headers and series, kernels' sources, textures, and the scenes themselves. With `replacesScene`, the own file of a
/// scene that is saved whole is left out.
std::vector<std::filesystem::path> filesReadBy(SoNode& node, bool replacesScene = false);

}  // namespace inventor_cuda
