#pragma once

#include <optional>
#include <vector>

#include "algorithms/screen/Appearance.h"

class SoState;

/// How the next shape would be drawn. OpenGL is asked, and not Coin's state, so that what kernels draw lies exactly
/// where OpenGL would put it.
namespace inventor_cuda {

algorithms::Viewpoint currentViewpoint(SoState* state);
std::vector<algorithms::Light> currentLights();
algorithms::Appearance currentAppearance();

/// Whether currentAppearance() fully describes how triangles are filled and lit. False with a shader or a wireframe.
bool hasPlainAppearance();

/// Whether what is drawn only hides what lies behind it, so that the order does not matter.
bool drawsOpaquely();

/// While this object lives, vertices are relative to `origin` in the shape's space. The translation is applied in
/// double precision, since OpenGL's floats would be too coarse.
class ShiftedOrigin {
 public:
  ShiftedOrigin(SoState* state, algorithms::Double3 origin);
  ShiftedOrigin(const ShiftedOrigin&) = delete;
  ShiftedOrigin& operator=(const ShiftedOrigin&) = delete;
  ~ShiftedOrigin();

 private:
  bool isShifted_;
};

}  // namespace inventor_cuda
