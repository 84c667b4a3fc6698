#include <algorithm>

#include "algorithms/color/SampleColors.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/slice/Cut.h"

namespace inventor_cuda::algorithms {
namespace {

double partOf(Double3 point, int axis) { return std::array{point.x, point.y, point.z}[axis]; }

/// What is left of a convex polygon where `heightOf` is not negative.
template <class Height>
std::vector<Double3> trimmed(const std::vector<Double3>& polygon, const Height& heightOf) {
  std::vector<Double3> kept;
  for (std::size_t index = 0; index < polygon.size(); ++index) {
    const Double3 from = polygon[index];
    const Double3 to = polygon[(index + 1) % polygon.size()];
    if (heightOf(from) >= 0) kept.push_back(from);
    if (heightOf(from) * heightOf(to) < 0) {
      kept.push_back(from + (to - from) * (heightOf(from) / (heightOf(from) - heightOf(to))));
    }
  }
  return kept;
}

struct Paint {
  struct Neighbours {
    std::int64_t first;
    float weight;  ///< Of the second.
  };

  PORTABLE Neighbours neighboursAt(float place, int axis) const {
    const float inside = clamped(place, 0.0F, static_cast<float>(size[axis] - 1));
    const float first = std::floor(isLinear ? inside : inside + 0.5F);
    return {lesserOf(static_cast<std::int64_t>(first), size[axis] - 1), isLinear ? inside - first : 0};
  }

  PORTABLE void operator()(std::int64_t column, std::int64_t row, std::int64_t /*z*/) const {
    const Float3 place = first + perColumn * static_cast<float>(column) + perRow * static_cast<float>(row);
    const Neighbours x = neighboursAt(place.x, 0);
    const Neighbours y = neighboursAt(place.y, 1);
    const Neighbours z = neighboursAt(place.z, 2);
    const auto levelOf = [&](int component) {
      // A sample of no weight is not read: it may be NaN, or beyond the edge.
      const auto mix = [](const Neighbours& pair, const auto& at) {
        return pair.weight > 0 ? at(pair.first) * (1 - pair.weight) + at(pair.first + 1) * pair.weight : at(pair.first);
      };
      return mix(z, [&](std::int64_t k) {
        return mix(y, [&](std::int64_t j) {
          return mix(x, [&](std::int64_t i) { return colors.level((k * size[1] + j) * size[0] + i, component); });
        });
      });
    };
    storeColor(picture, row * width + column, column, row, colors.of(levelOf));
  }

  SampleColors colors;
  Dimensions size;
  Float3 first;
  Float3 perColumn;
  Float3 perRow;
  bool isLinear;
  std::int64_t width;
  Destination picture;
};

}  // namespace

Cut::Cut(const Dimensions& size, const Vector4& plane, bool isLinear)
    : size_(size), plane_(plane), isLinear_(isLinear) {
  for (int axis = 0; axis < 2; ++axis) {
    if (std::abs(plane[axis]) > std::abs(plane[through_])) through_ = axis;
  }
  across_ = through_ == 0 ? 1 : 0;
  up_ = through_ == 2 ? 1 : 2;
  // One texel to a sample is exact only for blocks that lie along the axes.
  const bool isOblique = plane[across_] != 0 || plane[up_] != 0;
  const std::int64_t longest = std::max({size[across_], size[up_], std::int64_t{1}});
  constexpr std::int64_t smoothSide = 1024;
  if (isLinear || isOblique) {
    fineness_ = std::max<std::int64_t>(smoothSide / longest, isOblique && longest <= 2 * smoothSide ? 2 : 1);
  }
  findCorners();
}

Double3 Cut::pointAt(double across, double up) const {
  std::array<double, 3> point{};
  point[across_] = across;
  point[up_] = up;
  point[through_] = -(plane_[across_] * across + plane_[up_] * up + plane_[3]) / plane_[through_];
  return {point[0], point[1], point[2]};
}

void Cut::findCorners() {
  const auto endOf = [&](int axis) { return static_cast<double>(size_[axis]) - 0.5; };
  corners_ = {pointAt(-0.5, -0.5), pointAt(endOf(across_), -0.5), pointAt(endOf(across_), endOf(up_)),
              pointAt(-0.5, endOf(up_))};
  corners_ = trimmed(corners_, [&](Double3 point) { return partOf(point, through_) + 0.5; });
  corners_ = trimmed(corners_, [&](Double3 point) { return endOf(through_) - partOf(point, through_); });
  if (corners_.size() < 3) corners_.clear();
}

Float2 Cut::texCoordAt(Double3 place) const {
  const auto along = [&](int axis) {
    return static_cast<float>((partOf(place, axis) + 0.5) / static_cast<double>(size_[axis]));
  };
  return {along(across_), along(up_)};
}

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
                picture});
}

}  // namespace inventor_cuda::algorithms
