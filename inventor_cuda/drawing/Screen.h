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
/// their memory does not grow with the number of shapes. A frame's shapes share one hand-over where they can.
class Screen : public std::enable_shared_from_this<Screen> {
 public:
  Screen(GlScene& scene, Context& context) : scene_(&scene), context_(context.shared_from_this()) {}

  void drawPoints(SoGLRenderAction& action, const algorithms::Points& points, const algorithms::Viewpoint& view,
                  const algorithms::PointStyle& style, bool isOpaque);

  /// As algorithms::drawTriangles(). `samples` is the frame buffer's number of samples per pixel.
  bool drawTriangles(SoGLRenderAction& action, const algorithms::Triangles& triangles,
                     const algorithms::Viewpoint& view, const algorithms::Appearance& appearance, int samples);

  /// Announces a volume that Coin will meet again among the transparent shapes.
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
    std::vector<std::uint64_t> volumes;  ///< The volumes that the layer shows, as in Cast::members.
  };

  void drawFragments(SoGLRenderAction& action, int samples, bool isOpaque,
                     const std::function<void(const algorithms::Fragments&)>& draw);
  /// Shows the fragments that wait, and casts rays into the first layers.
  void handOver(const std::vector<VolumeQueue::Cast>& casts, const std::function<void(ScreenLayer&)>& showFragments);
  void showWaiting(SoGLRenderAction& action);
  /// Like showWaiting(), but posts errors itself, since no shape is being drawn that could report them.
  void showLater(SoGLRenderAction& action);

  GlScene* scene_;
  std::shared_ptr<Context> context_;
  algorithms::Rasterizer rasterizer_;
  Buffer triangleWork_;
  std::array<FragmentLayer, 2> fragments_;  ///< Without and with multisampling.
  std::array<int, 4> viewportOfWaiting_{};
  std::array<RayLayer, 4> rays_;
  VolumeQueue volumes_;
  std::string lastFailure_;
};

}  // namespace inventor_cuda
