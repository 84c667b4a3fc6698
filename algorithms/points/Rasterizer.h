#pragma once

#include "algorithms/points/Points.h"
#include "algorithms/screen/Viewpoint.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

/// Draws points as squares, without OpenGL, which is many times slower at it. A pixel is a word of 64 bits with the
/// depth above the colour, so one atomic minimum keeps the nearest point, and the order of the points does not matter.
class Rasterizer {
 public:
  /// Finds the nearest point in each pixel of the viewport.
  void rasterize(Stream stream, const Points& points, const Viewpoint& view, const PointStyle& style);

  /// Writes the window depth and the colour of each. Shading darkens a pixel that lies behind its neighbours, and if
  /// the points have no values, the farther ones too.
  void resolve(Stream stream, const Viewpoint& view, const PointStyle& style, Destination layer) const;

 private:
  Buffer pixels_;
  Buffer widened_;
  Buffer depthSamples_;
  bool hasDepthCue_ = false;
};

}  // namespace inventor_cuda::algorithms
