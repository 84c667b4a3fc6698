#pragma once

#include <vector>

#include "algorithms/screen/Viewpoint.h"

class SoState;

/// How the next shape would be drawn. OpenGL is asked, and not Coin's state, so that what kernels draw lies exactly
/// where OpenGL would put it.
namespace inventor_cuda {

algorithms::Viewpoint currentViewpoint(SoState* state);
std::vector<algorithms::Light> currentLights();

}  // namespace inventor_cuda
