#include <span>

#include "algorithms/core/ForEach.h"
#include "algorithms/core/QuickMath.h"
#include "algorithms/core/Words.h"
#include "algorithms/fill/Fill.h"
#include "algorithms/mesh/VectorReader.h"
#include "algorithms/points/Rasterizer.h"

namespace inventor_cuda::algorithms {
namespace {

/// The distance behind the near plane, as a float's bits, above the colour.
using Pixel = std::uint64_t;
constexpr Pixel noPoint = ~Pixel{0};

PORTABLE float depthOf(Pixel pixel) { return floatOf(static_cast<std::uint32_t>(pixel >> 32)); }

/// Positions are taken from the eye before they are rounded or multiplied, so map coordinates keep their detail.
Float3 pivotOf(const Viewpoint& view) {
  const std::optional<Matrix> fromEye = inverse(view.toEye);
  return fromEye ? columnOf(*fromEye, 3).as<float>() : Float3{};
}

Viewpoint seenFrom(Float3 pivot, const Viewpoint& view) {
  return view.before({{{1, 0, 0, pivot.x}, {0, 1, 0, pivot.y}, {0, 0, 1, pivot.z}, {0, 0, 0, 1}}});
}

HalfSpace depthPlaneOf(const Viewpoint& view) {
  return halfSpaceOf(planeBefore(view.toEye, {0, 0, -1, -view.distanceAt(-1)}));
}

struct FloatTriples {
  PORTABLE Float3 at(std::int64_t point) const {
    const float* const parts = values + point * stride;
    return Float3{parts[0], parts[1], parts[2]} - pivot;
  }

  const float* values;
  int stride;
  Float3 pivot;
};

struct AnyPositions {
  PORTABLE Float3 at(std::int64_t point) const { return (values.at<double>(point) - pivot.as<double>()).as<float>(); }

  VectorReader values;
  Float3 pivot;
};

/// Marks one pixel for each point, the upper right of its square, in a picture that is wider by all but one of those.
template <class Positions>
struct Mark {
  Mark(const Positions& positions, const Points& points, const Viewpoint& view, const PointStyle& style, Pixel* pixels)
      : positions(positions),
        colors(points.values.value_or(points.positions), points.colors),
        hasValues(points.values.has_value()),
        plainColor(packColor(style.color, 1)),
        clipping(view),
        depth(depthPlaneOf(view)),
        deepest(static_cast<float>(view.distanceAt(1) - view.distanceAt(-1))),
        width(view.width + style.size - 1),
        height(view.height + style.size - 1),
        pixels(pixels) {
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

    // Most points of a large cloud are hidden, and a read tells so for less than an atomic, and before any colour.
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

/// How deep the cloud is, judged by a few of its points. Its box would be stretched by every stray one.
struct DepthSamples {
  static constexpr int count = 256;

  std::array<float, count> depths;
  float mean;
  float deviation;
};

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

struct Resolve {
  Resolve(const Pixel* pixels, const DepthSamples* cue, const Viewpoint& view, const PointStyle& style, Destination to)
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

void Rasterizer::rasterize(Stream stream, const Points& points, const Viewpoint& view, const PointStyle& style) {
  const std::int64_t width = view.width + style.size - 1;
  const std::int64_t height = view.height + style.size - 1;
  auto* const pixels = pixels_.reserveFor<Pixel>(stream.context(), width * height);
  fill(stream, {reinterpret_cast<std::byte*>(pixels), width * height * std::int64_t{sizeof(Pixel)}},
       std::as_bytes(std::span(&noPoint, 1)));

  const Layout& layout = points.positions.layout;
  const Float3 pivot = pivotOf(view);
  const Viewpoint pivoted = seenFrom(pivot, view);
  const AnyPositions positions{VectorReader(points.positions), pivot};
  if (layout.type == ElementType::FLOAT && layout.components >= 3) {
    const FloatTriples triples{static_cast<const float*>(points.positions.data), layout.components, pivot};
    forEachIndex(stream, layout.sampleCount(), Mark(triples, points, pivoted, style, pixels));
  } else {
    forEachIndex(stream, layout.sampleCount(), Mark(positions, points, pivoted, style, pixels));
  }

  if (style.size > 1) {
    auto* const widened = widened_.reserveFor<Pixel>(stream.context(), view.width * height);
    forEach(stream, {view.width, height, 1}, Widen{pixels, width, 1, style.size, widened, view.width});
    forEach(stream, {view.width, view.height, 1},
            Widen{widened, view.width, view.width, style.size, pixels, view.width});
  }
  hasDepthCue_ = style.isShaded && !points.values;
  if (!hasDepthCue_) return;
  auto* const samples = depthSamples_.reserveFor<DepthSamples>(stream.context(), 1);
  forEachIndex(
      stream, DepthSamples::count,
      SampleDepth{positions, static_cast<std::uint64_t>(layout.sampleCount()), depthPlaneOf(pivoted), samples});
  forEachIndex(stream, 1, SummarizeDepths{samples});
}

void Rasterizer::resolve(Stream stream, const Viewpoint& view, const PointStyle& style, Destination layer) const {
  const auto* const cue = hasDepthCue_ ? static_cast<const DepthSamples*>(depthSamples_.data()) : nullptr;
  forEach(stream, {view.width, view.height, 1},
          Resolve(static_cast<const Pixel*>(pixels_.data()), cue, view, style, layer));
}

}  // namespace inventor_cuda::algorithms
