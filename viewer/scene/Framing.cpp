#include "scene/Framing.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace viewer {

std::vector<SbVec3f> withoutStrays(std::vector<SbVec3f> points, double share) {
  std::erase_if(points, [](const SbVec3f& point) { return !std::isfinite(point[0] + point[1] + point[2]); });
  for (int axis = 0; axis < 3 && !points.empty(); ++axis) {
    std::ranges::sort(points, {}, [&](const SbVec3f& point) { return point[axis]; });
    const auto outer = static_cast<std::size_t>(share * static_cast<double>(points.size()));
    const float low = points[outer][axis];
    const float high = points[points.size() - 1 - outer][axis];
    const float margin = (high - low) * 0.1F;
    std::erase_if(points,
                  [&](const SbVec3f& point) { return point[axis] < low - margin || point[axis] > high + margin; });
  }
  return points;
}

SbRotation viewAlongAxis(int axis) {
  // z is up when it is not the line of sight, as it is in a height field.
  return std::array{SbRotation(0.5F, 0.5F, 0.5F, 0.5F), SbRotation(0, 1, 1, 0), SbRotation::identity()}.at(axis);
}

}  // namespace viewer
