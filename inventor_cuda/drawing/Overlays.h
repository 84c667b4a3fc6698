#pragma once

#include <functional>
#include <vector>

#include "algorithms/mesh/Vectors.h"

class SoGLRenderAction;

namespace inventor_cuda {

/// How many flat shapes earlier in the scene lie in the plane of this one, whose corners are in object space.
int overlayRank(SoGLRenderAction& action, const std::vector<algorithms::Double3>& corners);

/// Calls `draw` for the solid parts of such a shape, which hide others by their depth, and for the rest with the
/// state's material made transparent. It changes the state.
void drawAsOverlay(SoGLRenderAction& action, const std::vector<algorithms::Double3>& corners, bool isTranslucent,
                   const std::function<void()>& draw);

}  // namespace inventor_cuda
