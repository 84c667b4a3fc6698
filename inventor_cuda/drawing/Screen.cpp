#include "inventor_cuda/drawing/Screen.h"

#include "interop/gl/Gl.h"

#include "interop/DeviceScope.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/drawing/Bricks.h"
#include "inventor_cuda/drawing/Postponing.h"
#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {

using namespace algorithms;

namespace {

/// Sets the depth state itself, since the state in which the layer's shapes were traversed may be gone.
void showOpaquely(ScreenLayer& layer) {
  glPushAttrib(GL_DEPTH_BUFFER_BIT);
  glEnable(GL_DEPTH_TEST);
  glDepthMask(GL_TRUE);
  glDepthFunc(GL_LEQUAL);
  layer.showFragments(true);
  glPopAttrib();
}

}  // namespace

void Screen::drawPoints(SoGLRenderAction& action, const Points& points, const Viewpoint& view, const PointStyle& style,
                        bool isOpaque) {
  drawFragments(action, 1, isOpaque, [&](const Fragments& fragments) {
    rasterizer_.draw(context_->stream(), points, view, style, fragments);
  });
}

bool Screen::drawTriangles(SoGLRenderAction& action, const Triangles& triangles, const Viewpoint& view,
                           const Appearance& appearance, int samples) {
  SamplePlaces places{{{0.5F, 0.5F}}};
  for (int sample = 0; samples > 1 && sample < samples; ++sample) {
    std::array<GLfloat, 2> place{};
    glGetMultisamplefv(GL_SAMPLE_POSITION, sample, place.data());
    // A sample on the very edge of its pixel would count for the next pixel.
    places.at(sample) = {clamped(place[0], 1.0F / 64, 63.0F / 64), clamped(place[1], 1.0F / 64, 63.0F / 64)};
  }
  bool isWhole = true;
  drawFragments(action, samples, true, [&](const Fragments& fragments) {
    isWhole =
        algorithms::drawTriangles(context_->stream(), triangles, view, appearance, places, fragments, triangleWork_);
  });
  return isWhole;
}

void Screen::drawFragments(SoGLRenderAction& action, int samples, bool isOpaque,
                           const std::function<void(const Fragments&)>& draw) {
  const GlViewport viewport = glViewportNow();
  const ScreenRegion region{0, 0, viewport[2], viewport[3]};
  if (region.isEmpty()) return;
  const bool mayWait = isOpaque && drawsOpaquely();
  showPostponed(mayWait && viewport == viewportOfWaiting_ ? this : nullptr);
  viewportOfWaiting_ = viewport;

  auto& [memory, fragments, layer, isWaiting] = fragments_[samples > 1 ? 1 : 0];
  if (!isWaiting) {
    layer.begin(region, samples);
    fragments = {nullptr, region.width, region.height, samples};
    fragments.words = memory.reserveFor<Fragments::Word>(*context_, fragments.count());
    clear(context_->stream(), fragments);
  }
  draw(fragments);
  isWaiting = true;
  if (!mayWait) return handOver({}, [&](ScreenLayer& own) { own.showFragments(isOpaque); });
  const auto hasVolumes = [this](SoGLRenderAction& now) { return volumes_.expectsPass(now); };
  if (!postpone(action, {this, std::bind_front(&Screen::showLater, shared_from_this()), hasVolumes}))
    showWaiting(action);
}

void Screen::showWaiting(SoGLRenderAction& action) {
  const DeviceScope scope(context_->device().cudaIndex);
  const bool isSameView = glViewportNow() == viewportOfWaiting_ && glIsOn(GL_DEPTH_TEST);
  handOver(action.isRenderingTranspPaths() && isSameView ? volumes_.foresee(action, viewportOfWaiting_, rays_.size())
                                                         : std::vector<VolumeQueue::Cast>(),
           showOpaquely);
}

void Screen::showLater(SoGLRenderAction& action) {
  try {
    showWaiting(action);
    lastFailure_.clear();
  } catch (const std::exception& error) {
    if (StopCheck()() || std::exchange(lastFailure_, error.what()) == error.what()) return;
    context_->isLost() ? postLostDevice("InventorCuda", explainLostDevice(error))
                       : postError("InventorCuda", errorOf(error).detail());
  }
}

void Screen::handOver(const std::vector<VolumeQueue::Cast>& casts,
                      const std::function<void(ScreenLayer&)>& showFragments) {
  std::vector<FragmentLayer*> waiting;
  std::vector<GlWrite> writes;
  for (FragmentLayer& one : fragments_) {
    if (!std::exchange(one.isWaiting, false)) continue;
    waiting.push_back(&one);
    writes.push_back({&one.layer.pixels(), context_.get(),
                      [&one](Stream stream, Destination layer) { copyToLayer(stream, one.fragments, layer); }});
  }
  for (std::size_t index = 0; index < casts.size(); ++index) {
    RayLayer& rays = rays_.at(index);
    rays.volumes.clear();
    rays.layer.begin(casts[index].region);
    const bool hasDepths = rays.layer.readDepths();
    const auto cast = [&, &own = casts[index], hasDepths](Stream stream, Destination layer) {
      for (const FragmentLayer* one : waiting) {
        if (hasDepths) limitDepths(stream, one->fragments, own.region, layer);
      }
      castRays(stream, own.volumes, own.region, layer, hasDepths);
      for (const std::shared_ptr<Bricks>& bricks : own.bricks) bricks->collectRequests();
    };
    writes.push_back({&rays.layer.pixels(), context_.get(), cast, hasDepths});
  }
  scene_->fill(writes);
  for (FragmentLayer* one : waiting) showFragments(one->layer);
  for (std::size_t index = 0; index < casts.size(); ++index) {
    rays_[index].volumes = casts[index].members;
    if (!waiting.empty()) rays_[index].layer.rereadDepths();
  }
  // Mapping ahead gains nothing where the next frame reads depths first.
  for (FragmentLayer* one : waiting) {
    if (casts.empty()) GlBridge::mapAhead(one->layer.pixels(), *context_);
  }
}

void Screen::drawVolume(SoGLRenderAction& action, VolumeQueue::Entry volume) {
  showPostponed();
  const bool mayForesee = glIsOn(GL_DEPTH_TEST) && glInteger(GL_DEPTH_WRITEMASK) == 0;
  const std::vector<VolumeQueue::Cast> own = volumes_.take(std::move(volume));
  for (const VolumeQueue::Cast& cast : own) {
    if (cast.region.isEmpty()) continue;
    auto* ready = std::ranges::find(rays_, cast.members, &RayLayer::volumes);
    if (ready == rays_.end() || cast.members.empty() || !mayForesee) {
      std::vector<VolumeQueue::Cast> casts;
      if (mayForesee && cast.bricks.empty()) casts = volumes_.foresee(action, glViewportNow(), rays_.size() - 1);
      casts.insert(casts.begin(), cast);
      Bricks::drawWith(cast.bricks, [&] { handOver(casts, showOpaquely); });
      ready = rays_.begin();
    }
    ready->layer.showColors();
  }
}

}  // namespace inventor_cuda
