#include "algorithms/slice/Cut.h"

#include <algorithm>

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

}  // namespace

Cut::Cut(const Dimensions& size, const Vector4& plane, bool isLinear, bool isOutlined)
    : size_(size), plane_(plane), isLinear_(isLinear), isOutlined_(isOutlined) {
  for (int axis = 0; axis < 2; ++axis) {
    if (std::abs(plane[axis]) > std::abs(plane[through_])) through_ = axis;
  }
  across_ = through_ == 0 ? 1 : 0;
  up_ = through_ == 2 ? 1 : 2;
  // One texel to a sample is exact only for blocks that lie along the axes.
  const bool isOblique = plane[across_] != 0 || plane[up_] != 0;
  const std::int64_t longest = std::max({size[across_], size[up_], std::int64_t{1}});
  constexpr std::int64_t smoothSide = 1024;
  if (isLinear || isOblique || isOutlined) {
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

}  // namespace inventor_cuda::algorithms
