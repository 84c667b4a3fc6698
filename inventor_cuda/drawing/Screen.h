#pragma once

#include "algorithms/points/Rasterizer.h"
#include "algorithms/triangles/Triangles.h"
#include "algorithms/volume/RayCast.h"
#include "interop/gl/ScreenLayer.h"
#include "inventor_cuda/drawing/GlScene.h"
#include "inventor_cuda/drawing/VolumeQueue.h"

class SoGLRenderAction;

namespace inventor_cuda {

/// The pixels that kernels draw anew for each view. All shapes of one compute context and one GL context share them, so
/// their memory does not grow with the number of shapes, and those of a frame take one hand-over where they can.
class Screen : public std::enable_shared_from_this<Screen> {
 public:
  Screen(GlScene& scene, Context& context) : scene_(&scene), context_(context.shared_from_this()) {}

  void drawPoints(SoGLRenderAction& action, const algorithms::Points& points, const algorithms::Viewpoint& view,
                  const algorithms::PointStyle& style, bool isOpaque);

  /// As algorithms::drawTriangles(), with the frame's samples.
  bool drawTriangles(SoGLRenderAction& action, const algorithms::Triangles& triangles,
                     const algorithms::Viewpoint& view, const algorithms::Appearance& appearance, int samples);

  /// For a volume that Coin will meet again among the transparent shapes.
  void expect(SoGLRenderAction& action, VolumeQueue::Entry volume) { volumes_.add(action, std::move(volume)); }
  void drawVolume(SoGLRenderAction& action, VolumeQueue::Entry volume);

 private:
  struct FragmentLayer {
    Buffer memory;
    algorithms::Fragments fragments;
    ScreenLayer layer;  ///< Stays mapped between frames.
    bool isWaiting = false;
  };
  struct RayLayer {
    ScreenLayer layer;
    std::vector<std::uint64_t> volumes;  ///< Those that it has, as in a Cast.
  };

  void drawFragments(SoGLRenderAction& action, int samples, bool isOpaque,
                     const std::function<void(const algorithms::Fragments&)>& draw);
  /// Shows the fragments that wait, and casts rays into the first layers.
  void handOver(const std::vector<VolumeQueue::Cast>& casts, const std::function<void(ScreenLayer&)>& showFragments);
  void showWaiting(SoGLRenderAction& action);
  /// The same where no shape is there to take the blame.
  void showLater(SoGLRenderAction& action);

  GlScene* scene_;
  std::shared_ptr<Context> context_;
  algorithms::Rasterizer rasterizer_;
  Buffer triangleWork_;
  std::array<FragmentLayer, 2> fragments_;  ///< With one sample, and with several.
  std::array<int, 4> viewportOfWaiting_{};
  std::array<RayLayer, 4> rays_;
  VolumeQueue volumes_;
  std::string lastFailure_;
};

}  // namespace inventor_cuda
