#include "algorithms/points/Rasterizer.h"

#include "algorithms/points/Shading.h"

namespace inventor_cuda::algorithms {

void Rasterizer::rasterize(Stream stream, const Points& points, const Viewpoint& view, const PointStyle& style) {
  const PivotedView pivoted(view);
  findNearestPoints(stream, points, pivoted, style, pixels_, widened_);
  hasDepthCue_ = style.isShaded && !points.values;
  if (hasDepthCue_)
    sampleDepths(stream, points.positions, pivoted, depthSamples_.reserveFor<DepthSamples>(stream.context(), 1));
}

void Rasterizer::resolve(Stream stream, const Viewpoint& view, const PointStyle& style, Destination layer) const {
  const auto* const cue = hasDepthCue_ ? static_cast<const DepthSamples*>(depthSamples_.data()) : nullptr;
  shadePoints(stream, static_cast<const Pixel*>(pixels_.data()), cue, view, style, layer);
}

}  // namespace inventor_cuda::algorithms
