#include "algorithms/points/Rasterizer.h"

#include "algorithms/points/Shading.h"

namespace inventor_cuda::algorithms {

void Rasterizer::draw(Stream stream, const Points& points, const Viewpoint& view, const PointStyle& style,
                      const Fragments& fragments) {
  const PivotedView pivoted(view);
  findNearestPoints(stream, points, pivoted, style, pixels_, widened_);
  auto* const cue =
      style.isShaded && !points.values ? depthSamples_.reserveFor<DepthSamples>(stream.context(), 1) : nullptr;
  if (cue) sampleDepths(stream, points.positions, pivoted, cue);
  shadePoints(stream, static_cast<const Pixel*>(pixels_.data()), cue, view, style, fragments);
}

}  // namespace inventor_cuda::algorithms
