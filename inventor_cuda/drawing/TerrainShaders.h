#pragma once

#include <optional>
#include <string>

#include "algorithms/screen/Appearance.h"

namespace inventor_cuda {

/// Texture units above those of the fixed-function pipeline.
enum TerrainUnit { LEVEL_UNIT = 8, NORMAL_UNIT, COLOR_UNIT };
/// Attribute locations that alias none of the fixed-function arrays.
enum TerrainAttribute { CORNER_ATTRIBUTE = 0, PATCH_ATTRIBUTE = 6, SKIRT_ATTRIBUTE = 7 };

/// GLSL 3.30 that places the vertices of patches, and does for each pixel what OpenGL's fixed functions would do for
/// each vertex in the present state.
struct TerrainShaders {
  /// `units` counts the textures that may be on.
  TerrainShaders(const algorithms::Appearance& appearance, int units, bool hasColors, bool hasSkirts);

  std::string vertex;
  std::string fragment;
  bool isExact = true;  ///< False if the shaders leave out a texture of an unusual kind.

 private:
  void addTexture(int unit);
};

}  // namespace inventor_cuda
