#include <span>

#include "algorithms/core/ForEach.h"
#include "algorithms/fill/Fill.h"
#include "algorithms/points/NearestPoints.h"
#include "algorithms/screen/Layer.h"

namespace inventor_cuda::algorithms {
namespace {

/// Marks one pixel for each point, the upper right of its square, in a picture that is wider by all but one of those.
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

}  // namespace inventor_cuda::algorithms
