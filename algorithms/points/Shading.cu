#include "algorithms/core/ForEach.h"
#include "algorithms/core/QuickMath.h"
#include "algorithms/points/Shading.h"

namespace inventor_cuda::algorithms {
namespace {

struct Shade {
  Shade(const Pixel* pixels, const DepthSamples* cue, const Viewpoint& view, const PointStyle& style,
        const Fragments& fragments)
      : pixels(pixels),
        cue(cue),
        fragments(fragments),
        style(style),
        depths(view),
        pixelSide(static_cast<float>(2 / std::abs(view.projection[1][1] * view.height))) {}

  PORTABLE void operator()(std::int64_t column, std::int64_t row, std::int64_t /*z*/) const {
    const auto x = static_cast<int>(column);
    const auto y = static_cast<int>(row);
    const Pixel pixel = pixels[y * fragments.width + x];
    if (pixel == noPoint) return;
    const float behind = depthOf(pixel);
    const Fragments::Word depth = Fragments::wordOf(depths.depthAt(behind), 0) | Fragments::shaded;
    Fragments::Word& fragment = fragments.at(x, y, 0);
    if (depth > fragment) return;

    const auto part = [&](int index) { return static_cast<float>(pixel >> 8 * index & 255) * (1.0F / 255); };
    const float alpha = part(3) * style.opacity;
    const float light = style.isShaded ? lightAt(x, y, behind, pixelSide * depths.divisorAt(behind)) : 1;
    fragment = depth | packColor(Float3{part(0), part(1), part(2)} * (light * alpha), alpha);
  }

  /// Eye-dome lighting, by slopes, so that it looks the same in any unit. `side` is a pixel's at that depth.
  PORTABLE float lightAt(int x, int y, float behind, float side) const {
    constexpr float steepest = 6;
    const int reach = greaterOf(style.size, 2);
    const float perRun = quickQuotient(1, side * static_cast<float>(reach));
    float slopes = 0;
    UNROLL
    for (int around = 0; around < 9; ++around) {
      const int otherX = clamped(x + (around % 3 - 1) * reach, 0, fragments.width - 1);
      const int otherY = clamped(y + (around / 3 - 1) * reach, 0, fragments.height - 1);
      // An empty pixel's depth is NaN, and counts for nothing.
      slopes += clamped((behind - depthOf(pixels[otherY * fragments.width + otherX])) * perRun, 0.0F, steepest);
    }
    const float dome = quickQuotient(1, 1 + slopes * 0.08F);
    // The side of a pixel keeps the rounding errors of a flat cloud from counting as its depth.
    return cue ? dome * (1 - clamped(0.2F + 0.16F * (behind - cue->mean) / (cue->deviation + side), 0.0F, 0.55F))
               : dome;
  }

  const Pixel* pixels;
  const DepthSamples* cue;
  Fragments fragments;
  PointStyle style;
  DepthScale depths;
  float pixelSide;  ///< Where the divisor is 1.
};

}  // namespace

void shadePoints(Stream stream, const Pixel* pixels, const DepthSamples* cue, const Viewpoint& view,
                 const PointStyle& style, const Fragments& fragments) {
  forEach(stream, {view.width, view.height, 1}, Shade(pixels, cue, view, style, fragments));
}

}  // namespace inventor_cuda::algorithms
