// Colours the picture of the plane that Cut.cpp has placed.

#include "algorithms/color/SampleColors.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/slice/Cut.h"

namespace inventor_cuda::algorithms {
namespace {

struct Paint {
  struct Neighbours {
    std::int64_t first;
    float weight;  ///< The weight of the sample after `first`.
  };

  PORTABLE Neighbours neighboursAt(float place, int axis) const {
    const float inside = clamped(place, 0.0F, static_cast<float>(size[axis] - 1));
    const float first = std::floor(isLinear ? inside : inside + 0.5F);
    return {lesserOf(static_cast<std::int64_t>(first), size[axis] - 1), isLinear ? inside - first : 0};
  }

  /// The plane is seen in perspective. The part of a pixel that lies on it may be far from its middle.
  PORTABLE Float3 placeInAtlas(Float3 scaled, float column, float row) const {
    const float weight = dot(weights, {column, row, 1});
    const Float3 place = scaled * (1 / weight);
    const Float3 across = (perColumn - place * weights.x) * (1 / weight);
    const Float3 up = (perRow - place * weights.y) * (1 / weight);
    const Float3 inside{clamped(place.x, 0.0F, last.x), clamped(place.y, 0.0F, last.y), clamped(place.z, 0.0F, last.z)};
    const float pixel = std::sqrt(lengthOf(cross(across * spacing, up * spacing)));
    const bool isSeen = weight > 0 && lengthOf(place - inside) <= 1 + lengthOf(across) + lengthOf(up);
    return pages->find(inside, isSeen ? pages->levelFor(spacing, pixel) : pages->count - 1, isSeen).inAtlas(inside);
  }

  PORTABLE Float3 placeOf(float column, float row) const {
    const Float3 place = first + perColumn * column + perRow * row;
    return pages ? placeInAtlas(place, column, row) : place;
  }

  PORTABLE Rgba labelColorAt(float column, float row) const {
    std::int64_t own = 0;
    NO_UNROLL
    for (int look = 0; look < 5; ++look) {
      const float step = look == 0 ? 0 : look % 2 == 0 ? lineWidth : -lineWidth;
      const Float3 place = placeOf(column + (look < 3 ? step : 0), row + (look < 3 ? 0 : step));
      const std::int64_t label =
          labelAt(colors.values, (neighboursAt(place.z, 2).first * size[1] + neighboursAt(place.y, 1).first) * size[0] +
                                     neighboursAt(place.x, 0).first);
      if (look == 0) own = label;
      if (own == 0 || lineWidth == 0) return colors.ofLabel(own);
      if (label == own) continue;
      Rgba color = colors.ofLabel(own);
      color.alpha = color.alpha > 0 ? 255 : 0;
      return color;
    }
    return {};
  }

  PORTABLE void operator()(std::int64_t column, std::int64_t row, std::int64_t /*z*/) const {
    if (colors.kind == Colors::Kind::LABELS)
      return storeColor(picture, row * width + column, column, row,
                        labelColorAt(static_cast<float>(column), static_cast<float>(row)));
    const Float3 place = placeOf(static_cast<float>(column), static_cast<float>(row));
    const Neighbours x = neighboursAt(place.x, 0);
    const Neighbours y = neighboursAt(place.y, 1);
    const Neighbours z = neighboursAt(place.z, 2);
    const auto levelOf = [&](int component) {
      // A sample of no weight is not read: it may be NaN, or beyond the edge.
      const auto mix = [](const Neighbours& pair, const auto& at) {
        const float below = at(pair.first);
        return pair.weight > 0 ? below * (1 - pair.weight) + at(pair.first + 1) * pair.weight : below;
      };
      return mix(z, [&](std::int64_t k) {
        return mix(y, [&](std::int64_t j) {
          return mix(x, [&](std::int64_t i) { return colors.level((k * size[1] + j) * size[0] + i, component); });
        });
      });
    };
    // Each inlined read has code for every type, so the further components share one copy of the eight reads.
    const float firstLevel = levelOf(0);
    Float3 further{};
    NO_UNROLL
    for (int component = colors.components - 1; component > 0; --component)
      further = {levelOf(component), further.x, further.y};
    const std::array levels{firstLevel, further.x, further.y, further.z};
    storeColor(picture, row * width + column, column, row, colors.of([&](int component) { return levels[component]; }));
  }

  SampleColors colors;
  Dimensions size;
  Float3 first;
  Float3 perColumn;
  Float3 perRow;
  bool isLinear;
  std::int64_t width;
  Destination picture;
  float lineWidth;  ///< The width of outlines, in texels. With 0, labels are filled.
  // For bricks.
  const PageTable* pages = nullptr;
  Float3 weights{};
  Float3 spacing{};
  Float3 last{};
};

}  // namespace

void Cut::paint(Stream stream, const ConstArrayView& volume, const Colors& colors, Destination picture) const {
  const double texel = 1 / static_cast<double>(fineness_);
  const double start = texel / 2 - 0.5;
  const Double3 first = pointAt(start, start);
  forEach(stream, {width(), height(), 1},
          Paint{{volume, colors},
                size_,
                first.as<float>(),
                (pointAt(start + texel, start) - first).as<float>(),
                (pointAt(start, start + texel) - first).as<float>(),
                isLinear_,
                width(),
                picture,
                isOutlined_ ? std::ceil(static_cast<float>(std::max(width(), height())) / 256) : 0});
}

void Cut::paint(Stream stream, const ConstArrayView& atlas, const PageTable* pages, const Viewpoint& view,
                const Colors& colors, Destination picture) const {
  // Takes a place to its pixel, times its w, and to its height above the plane.
  Matrix toPixels = product(view.projection, view.toEye);
  for (int column = 0; column < 4; ++column) {
    const double w = toPixels[3][column];
    toPixels[0][column] = (toPixels[0][column] + w) * view.width / 2 - w / 2;
    toPixels[1][column] = (toPixels[1][column] + w) * view.height / 2 - w / 2;
  }
  toPixels[2] = plane_;
  // A plane that is seen on edge has no pixels.
  const Matrix fromPixels = inverse(toPixels).value_or(Matrix{});
  const auto partOf = [&](int column) { return columnOf(fromPixels, column).as<float>(); };
  forEach(stream, {view.width, view.height, 1},
          Paint{{atlas, colors},
                atlas.layout.dimensions,
                partOf(3),
                partOf(0),
                partOf(1),
                isLinear_,
                view.width,
                picture,
                isOutlined_ ? 2.0F : 0,
                pages,
                Double3{fromPixels[3][0], fromPixels[3][1], fromPixels[3][3]}.as<float>(),
                view.spacing(),
                Vector3<std::int64_t>{size_[0] - 1, size_[1] - 1, size_[2] - 1}.as<float>()});
}

}  // namespace inventor_cuda::algorithms
