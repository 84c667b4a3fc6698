#pragma once

#include <vector>

#include "algorithms/mesh/Vectors.h"

class SoGLRenderAction;

namespace inventor_cuda {

/// How many flat shapes earlier in the scene lie in the plane of this one, whose corners are in object space.
int overlayRank(SoGLRenderAction& action, const std::vector<algorithms::Double3>& corners);

}  // namespace inventor_cuda
