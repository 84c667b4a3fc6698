#include "inventor_cuda/drawing/Screen.h"

#include "inventor_cuda/drawing/Bricks.h"

namespace inventor_cuda {

using namespace algorithms;

void Screen::drawPoints(const Points& points, const Viewpoint& view, const PointStyle& style, bool isOpaque) {
  const ScreenRegion region{0, 0, view.width, view.height};
  if (region.isEmpty()) return;
  points_.begin(region);
  rasterizer_.rasterize(context_->stream(), points, view, style);
  fill({&points_.pixels(), context_.get(),
        [&](Stream stream, Destination layer) { rasterizer_.resolve(stream, view, style, layer); }});
  points_.showFragments(isOpaque);
  GlBridge::mapAhead(points_.pixels(), *context_);
}

void Screen::drawRays(const VolumeQueue::Cast& cast) {
  if (cast.region.isEmpty()) return;
  Bricks::drawWith(cast.bricks, [&] {
    rays_.begin(cast.region);
    const bool hasDepths = rays_.readDepths();
    fill({&rays_.pixels(), context_.get(),
          [&](Stream stream, Destination layer) { castRays(stream, cast.volumes, cast.region, layer, hasDepths); },
          hasDepths});
  });
  rays_.showColors();
}

void Screen::fill(GlWrite pixels) {
  bridge_->handOver({&pixels, 1});
  if (pixels.failure) std::rethrow_exception(pixels.failure);
}

}  // namespace inventor_cuda
