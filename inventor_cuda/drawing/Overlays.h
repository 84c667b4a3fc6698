#pragma once

#include <functional>
#include <vector>

#include "algorithms/mesh/Vectors.h"

class SoGLRenderAction;

namespace inventor_cuda {

/// A flat shape that is drawn over earlier ones in its plane.
struct Overlay {
  /// Its length is twice the area.
  algorithms::Double3 normal() const;

  std::vector<algorithms::Double3> corners;  ///< In object space.
  bool hasSolidParts = true;
  bool hasTranslucentParts = false;
};

/// How many such shapes earlier in the scene lie in its plane.
int rankOf(SoGLRenderAction& action, const Overlay& overlay);

/// Calls `draw` for the solid parts, which hide others by their depth, and for the rest with the state's material made
/// transparent. It changes the state.
void drawAsOverlay(SoGLRenderAction& action, const Overlay& overlay, const std::function<void()>& draw);

}  // namespace inventor_cuda
