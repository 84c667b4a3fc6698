#pragma once

#include <Inventor/SbVec3f.h>

#include <vector>

#include "algorithms/screen/Viewpoint.h"
#include "inventor_cuda/core/CoinMatrix.h"

class SoState;

/// How the next shape would be drawn. OpenGL is asked, and not Coin's state, so that what kernels draw lies exactly
/// where OpenGL would put it.
namespace inventor_cuda {

algorithms::Viewpoint currentViewpoint(SoState* state);
std::vector<algorithms::Light> currentLights();

inline SbVec3f toSbVec(algorithms::Float3 vector) { return {vector.x, vector.y, vector.z}; }
inline algorithms::Double3 toDouble3(const SbVec3f& vector) { return {vector[0], vector[1], vector[2]}; }

}  // namespace inventor_cuda
