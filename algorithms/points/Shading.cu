#include "algorithms/core/ForEach.h"
#include "algorithms/core/QuickMath.h"
#include "algorithms/points/Shading.h"
#include "algorithms/screen/Layer.h"

namespace inventor_cuda::algorithms {
namespace {

struct Shade {
  Shade(const Pixel* pixels, const DepthSamples* cue, const Viewpoint& view, const PointStyle& style, Destination to)
      : pixels(pixels),
        cue(cue),
        layer{to, view.width, view.height},
        style(style),
        depthRange(view.depthRange),
        deepest(static_cast<float>(view.distanceAt(1) - view.distanceAt(-1))),
        divisorSlope(static_cast<float>(-view.projection[3][2])),
        nearDivisor(static_cast<float>(view.projection[3][3] - view.projection[3][2] * view.distanceAt(-1))),
        pixelSide(static_cast<float>(2 / std::abs(view.projection[1][1] * view.height))) {}

  PORTABLE void operator()(std::int64_t column, std::int64_t row, std::int64_t /*z*/) const {
    const auto x = static_cast<int>(column);
    const auto y = static_cast<int>(row);
    const Pixel pixel = pixels[y * layer.width + x];
    if (pixel == noPoint) return layer.store(x, y, {});
    const float behind = depthOf(pixel);
    const float divisor = nearDivisor + divisorSlope * behind;
    const float share = behind / deepest * ((nearDivisor + divisorSlope * deepest) / divisor);
    const float depth = depthRange[0] + (depthRange[1] - depthRange[0]) * share;

    const auto part = [&](int index) { return static_cast<float>(pixel >> 8 * index & 255) * (1.0F / 255); };
    const float alpha = part(3) * style.opacity;
    const float light = style.isShaded ? lightAt(x, y, behind, pixelSide * divisor) : 1;
    layer.store(x, y,
                {static_cast<std::uint32_t>(clamped(depth, 0.0F, 1.0F) * depthSteps),
                 packColor(Float3{part(0), part(1), part(2)} * (light * alpha), alpha)});
  }

  /// Eye-dome lighting, by slopes, so that it looks the same in any unit. `side` is a pixel's at that depth.
  PORTABLE float lightAt(int x, int y, float behind, float side) const {
    constexpr float steepest = 6;
    const int reach = greaterOf(style.size, 2);
    const float perRun = quickQuotient(1, side * static_cast<float>(reach));
    float slopes = 0;
    UNROLL
    for (int around = 0; around < 9; ++around) {
      const int otherX = clamped(x + (around % 3 - 1) * reach, 0, layer.width - 1);
      const int otherY = clamped(y + (around / 3 - 1) * reach, 0, layer.height - 1);
      // An empty pixel's depth is NaN, and counts for nothing.
      slopes += clamped((behind - depthOf(pixels[otherY * layer.width + otherX])) * perRun, 0.0F, steepest);
    }
    const float dome = quickQuotient(1, 1 + slopes * 0.08F);
    // The side of a pixel keeps the rounding errors of a flat cloud from counting as its depth.
    return cue ? dome * (1 - clamped(0.2F + 0.16F * (behind - cue->mean) / (cue->deviation + side), 0.0F, 0.55F))
               : dome;
  }

  const Pixel* pixels;
  const DepthSamples* cue;
  Layer layer;
  PointStyle style;
  std::array<float, 2> depthRange;
  float deepest;
  float divisorSlope;  ///< The perspective divisor grows with depth.
  float nearDivisor;
  float pixelSide;  ///< Where the divisor is 1.
};

}  // namespace

void shadePoints(Stream stream, const Pixel* pixels, const DepthSamples* cue, const Viewpoint& view,
                 const PointStyle& style, Destination layer) {
  forEach(stream, {view.width, view.height, 1}, Shade(pixels, cue, view, style, layer));
}

}  // namespace inventor_cuda::algorithms
