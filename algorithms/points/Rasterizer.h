#pragma once

#include "algorithms/points/Points.h"
#include "algorithms/screen/Fragments.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

/// Draws points as squares, without OpenGL, which is many times slower at it. A pixel is a word of 64 bits with the
/// depth above the colour, so one atomic minimum keeps the nearest point, and the order of the points does not matter.
class Rasterizer {
 public:
  /// Shading darkens a pixel that lies behind its neighbours, and if the points have no values, the farther ones too.
  /// The fragments have one sample for each pixel.
  void draw(Stream stream, const Points& points, const Viewpoint& view, const PointStyle& style,
            const Fragments& fragments);

 private:
  Buffer pixels_;
  Buffer widened_;
  Buffer depthSamples_;
};

}  // namespace inventor_cuda::algorithms
