#include <span>

#include "algorithms/core/ForEach.h"
#include "algorithms/core/QuickMath.h"
#include "algorithms/fill/Fill.h"
#include "algorithms/points/Rasterizer.h"
#include "algorithms/screen/Layer.h"

namespace inventor_cuda::algorithms {
namespace {

struct SampleDepth {
  PORTABLE void operator()(std::int64_t index) const {
    // The golden ratio keeps the samples from falling in step with the rows of a scan.
    const std::uint64_t share = static_cast<std::uint32_t>(index) * 2654435769U;
    samples->depths[index] = depth.heightOf(positions.at(static_cast<std::int64_t>((share >> 12) * points >> 20)));
  }

  AnyPositions positions;
  std::uint64_t points;
  HalfSpace depth;
  DepthSamples* samples;
};

struct SummarizeDepths {
  PORTABLE void operator()(std::int64_t /*index*/) const {
    const auto meanOf = [&](const auto& term) {
      float sum = 0;
      float count = 0;
      for (const float depth : samples->depths) {
        sum += std::isfinite(depth) ? term(depth) : 0;
        count += std::isfinite(depth) ? 1 : 0;
      }
      return sum / count;
    };
    const float mean = meanOf([](float depth) { return depth; });
    samples->deviation = std::sqrt(meanOf([&](float depth) { return (depth - mean) * (depth - mean); }));
    samples->mean = mean;
  }

  DepthSamples* samples;
};

}  // namespace

void sampleDepths(Stream stream, const ConstArrayView& positions, const PivotedView& pivoted, DepthSamples* samples) {
  const auto points = static_cast<std::uint64_t>(positions.layout.sampleCount());
  forEachIndex(stream, DepthSamples::count,
               SampleDepth{{VectorReader(positions), pivoted.pivot}, points, pivoted.depthPlane(), samples});
  forEachIndex(stream, 1, SummarizeDepths{samples});
}

namespace {

/// Marks one pixel for each point, the upper right of its square, in a picture that is larger by size - 1 pixels.
template <class Positions>
struct Mark {
  Mark(const Positions& positions, const Points& points, const PivotedView& pivoted, const PointStyle& style,
       Pixel* pixels)
      : positions(positions),
        colors(points.values.value_or(points.positions), points.colors),
        hasValues(points.values.has_value()),
        plainColor(packColor(style.color, 1)),
        clipping(pivoted.view),
        depth(pivoted.depthPlane()),
        deepest(static_cast<float>(pivoted.view.distanceAt(1) - pivoted.view.distanceAt(-1))),
        width(pivoted.view.width + style.size - 1),
        height(pivoted.view.height + style.size - 1),
        pixels(pixels) {
    const Viewpoint& view = pivoted.view;
    const Matrix toClip = product(view.projection, view.toEye);
    column = halfSpaceOf(planeBefore(toClip, {view.width / 2.0, 0, 0, width / 2.0}));
    row = halfSpaceOf(planeBefore(toClip, {0, view.height / 2.0, 0, height / 2.0}));
    divisor = halfSpaceOf(toClip[3]);
  }

  PORTABLE void operator()(std::int64_t point) const {
    const Float3 place = positions.at(point);
    const float shrink = 1 / divisor.heightOf(place);
    const float x = column.heightOf(place) * shrink;
    const float y = row.heightOf(place) * shrink;
    const float behind = depth.heightOf(place);
    bool isSeen = x >= 0 && x < static_cast<float>(width) && y >= 0 && y < static_cast<float>(height) && behind >= 0 &&
                  behind <= deepest;
    for (int index = 0; index < clipping.count; ++index) isSeen &= clipping.planes[index].heightOf(place) >= 0;
    if (!isSeen) return;

    // Most points of a large cloud are hidden. A plain read finds that out before the colour and the costly atomic.
    Pixel& pixel = pixels[static_cast<int>(y) * width + static_cast<int>(x)];
    const Pixel key = Pixel{bitsOf(std::abs(behind))} << 32;
    if (key > peek(pixel)) return;
    const std::uint32_t color = hasValues ? wordOf(colors.at(point)) : plainColor;
    if (color >> 24 != 0) lowerAtomically(pixel, key | color);
  }

  static PORTABLE std::uint32_t wordOf(Rgba color) {
    return std::uint32_t{color.red} | std::uint32_t{color.green} << 8 | std::uint32_t{color.blue} << 16 |
           std::uint32_t{color.alpha} << 24;
  }

  Positions positions;
  SampleColors colors;
  bool hasValues;
  std::uint32_t plainColor;
  Clipping clipping;
  HalfSpace column{};
  HalfSpace row{};
  HalfSpace divisor{};
  HalfSpace depth;
  float deepest;
  int width;
  int height;
  Pixel* pixels;
};

/// Grows the marks into squares, along one axis. That costs the same for any number of points.
struct Widen {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t /*z*/) const {
    Pixel nearest = noPoint;
    for (int step = 0; step < size; ++step) nearest = lesserOf(nearest, from[y * fromWidth + x + step * stride]);
    to[y * toWidth + x] = nearest;
  }

  const Pixel* from;
  std::int64_t fromWidth;
  std::int64_t stride;
  int size;
  Pixel* to;
  std::int64_t toWidth;
};

}  // namespace

void findNearestPoints(Stream stream, const Points& points, const PivotedView& pivoted, const PointStyle& style,
                       Buffer& pixelMemory, Buffer& scratch) {
  const Viewpoint& view = pivoted.view;
  const std::int64_t width = view.width + style.size - 1;
  const std::int64_t height = view.height + style.size - 1;
  auto* const pixels = pixelMemory.reserveFor<Pixel>(stream.context(), width * height);
  fill(stream, {reinterpret_cast<std::byte*>(pixels), width * height * std::int64_t{sizeof(Pixel)}},
       std::as_bytes(std::span(&noPoint, 1)));

  const Layout& layout = points.positions.layout;
  if (layout.type == ElementType::FLOAT && layout.components >= 3) {
    const FloatTriples triples{static_cast<const float*>(points.positions.data), layout.components, pivoted.pivot};
    forEachIndex(stream, layout.sampleCount(), Mark(triples, points, pivoted, style, pixels));
  } else {
    const AnyPositions positions{VectorReader(points.positions), pivoted.pivot};
    forEachIndex(stream, layout.sampleCount(), Mark(positions, points, pivoted, style, pixels));
  }

  if (style.size > 1) {
    auto* const widened = scratch.reserveFor<Pixel>(stream.context(), view.width * height);
    forEach(stream, {view.width, height, 1}, Widen{pixels, width, 1, style.size, widened, view.width});
    forEach(stream, {view.width, view.height, 1},
            Widen{widened, view.width, view.width, style.size, pixels, view.width});
  }
}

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

  /// Eye-dome lighting, from slopes, so that it looks the same in any unit. `side` is a pixel's size at that depth.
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
  float pixelSide;  ///< The size of a pixel where the perspective divisor is 1.
};

}  // namespace

void shadePoints(Stream stream, const Pixel* pixels, const DepthSamples* cue, const Viewpoint& view,
                 const PointStyle& style, const Fragments& fragments) {
  forEach(stream, {view.width, view.height, 1}, Shade(pixels, cue, view, style, fragments));
}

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
