#pragma once

#include <Inventor/SbMatrix.h>
#include <Inventor/nodes/SoNode.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

namespace inventor_cuda::toolkit {

/// The transform that makes a scene viewable. It turns longitude and latitude into metres, gives a time axis a length,
/// and moves distant data, where floats are too coarse, to the origin. For most scenes it is the identity.
SbMatrix placementOf(SoNode& scene, const Framing& framing, const SbVec2s& size);

/// The points that should fill the picture if a shape has vertices far from all others. Otherwise empty.
std::vector<SbVec3d> focusWithoutStrays(SoNode& scene, const SbVec2s& size);

}  // namespace inventor_cuda::toolkit
