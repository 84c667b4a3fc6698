#pragma once

#include <optional>
#include <string>

#include "algorithms/screen/Appearance.h"

namespace inventor_cuda {

/// The units above those that fixed functions have.
enum TerrainUnit { LEVEL_UNIT = 8, NORMAL_UNIT, COLOR_UNIT };
/// Those that alias none of the fixed functions' arrays.
enum TerrainAttribute { CORNER_ATTRIBUTE = 0, PATCH_ATTRIBUTE = 6, SKIRT_ATTRIBUTE = 7 };

/// GLSL 3.30 that places the vertices of patches, and does for each pixel what OpenGL's fixed functions would do for
/// each vertex in the present state.
struct TerrainShaders {
  /// `units` counts the textures that may be on.
  TerrainShaders(const algorithms::Appearance& appearance, int units, bool hasColors, bool hasSkirts);

  std::string vertex;
  std::string fragment;
  bool isExact = true;  ///< Unless it leaves out a texture of an unusual kind.

 private:
  void addTexture(int unit);
};

}  // namespace inventor_cuda
