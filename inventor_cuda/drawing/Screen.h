#pragma once

#include "algorithms/points/Rasterizer.h"
#include "algorithms/volume/RayCast.h"
#include "interop/gl/GlBridge.h"
#include "interop/gl/ScreenLayer.h"
#include "inventor_cuda/drawing/VolumeQueue.h"

namespace inventor_cuda {

/// The pixels that kernels draw anew for each view. All shapes of one compute context and one GL context take turns at
/// them, so their memory does not grow with the number of shapes.
class Screen {
 public:
  Screen(GlBridge& bridge, Context& context) : bridge_(&bridge), context_(context.shared_from_this()) {}

  void drawPoints(const algorithms::Points& points, const algorithms::Viewpoint& view,
                  const algorithms::PointStyle& style, bool isOpaque);

  /// Whether the rays have depths to end at is found here.
  void drawRays(const VolumeQueue::Cast& cast);

  /// Hands over one object that depends on the view.
  void fill(GlWrite pixels);

  VolumeQueue& volumes() { return volumes_; }

 private:
  GlBridge* bridge_;
  std::shared_ptr<Context> context_;
  algorithms::Rasterizer rasterizer_;
  ScreenLayer points_;  ///< Stays mapped between frames.
  ScreenLayer rays_;
  VolumeQueue volumes_;
};

}  // namespace inventor_cuda
