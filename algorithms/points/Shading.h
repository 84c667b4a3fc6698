#pragma once

#include "algorithms/points/DepthSamples.h"
#include "algorithms/points/NearestPoints.h"
#include "algorithms/screen/Fragments.h"

namespace inventor_cuda::algorithms {

/// Writes the window depth and the colour of each pixel. With a `cue`, shading darkens the farther ones too.
void shadePoints(Stream stream, const Pixel* pixels, const DepthSamples* cue, const Viewpoint& view,
                 const PointStyle& style, const Fragments& fragments);

}  // namespace inventor_cuda::algorithms
