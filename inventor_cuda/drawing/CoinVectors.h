#pragma once

#include <Inventor/SbVec3f.h>

#include "algorithms/mesh/Vectors.h"

namespace inventor_cuda {

inline SbVec3f toSbVec(algorithms::Float3 vector) { return {vector.x, vector.y, vector.z}; }
inline algorithms::Double3 toDouble3(const SbVec3f& vector) { return {vector[0], vector[1], vector[2]}; }

}  // namespace inventor_cuda
