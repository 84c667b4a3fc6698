#pragma once

#include <Inventor/SbMatrix.h>
#include <Inventor/nodes/SoNode.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

namespace inventor_cuda::toolkit {

/// What makes a scene fit to look at. Longitude and latitude become metres, seconds get a length, and what lies far
/// out, where a camera's floats are too coarse, comes to the origin. For most scenes it is the identity.
SbMatrix placementOf(SoNode& scene, const Framing& framing, const SbVec2s& size);

/// What should fill the picture if a shape has stray vertices far from all else, and otherwise nothing.
std::vector<SbVec3d> focusWithoutStrays(SoNode& scene, const SbVec2s& size);

}  // namespace inventor_cuda::toolkit
