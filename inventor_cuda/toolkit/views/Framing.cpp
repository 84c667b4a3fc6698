#include <Inventor/SbMatrix.h>
#include <inventor_cuda/toolkit/views/Framing.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace inventor_cuda::toolkit {

std::vector<SbVec3d> withoutStrays(std::vector<SbVec3d> points, double share) {
  std::erase_if(points, [](const SbVec3d& point) { return !std::isfinite(point[0] + point[1] + point[2]); });
  for (int axis = 0; axis < 3 && !points.empty(); ++axis) {
    std::ranges::sort(points, {}, [&](const SbVec3d& point) { return point[axis]; });
    const auto outer = static_cast<std::size_t>(share * static_cast<double>(points.size()));
    const double low = points[outer][axis];
    const double high = points[points.size() - 1 - outer][axis];
    const double margin = (high - low) * 0.1;
    std::erase_if(points,
                  [&](const SbVec3d& point) { return point[axis] < low - margin || point[axis] > high + margin; });
  }
  return points;
}

SbRotation viewAlongAxis(int axis) {
  // z is up when it is not the line of sight, as it is in a height field.
  return std::array{SbRotation(0.5F, 0.5F, 0.5F, 0.5F), SbRotation(0, 1, 1, 0), SbRotation::identity()}.at(axis);
}

SbRotation viewOfPlane(SbVec3f normal, const std::vector<SbVec3f>& sides) {
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int row) { return std::abs(normal[row]); });
  normal /= normal[axis];
  normal.normalize();
  SbVec3f usualUp;
  viewAlongAxis(axis).multVec({0, 1, 0}, usualUp);
  const auto uprightness = [&](const SbVec3f& side) { return std::abs(side.dot(usualUp)) / side.length(); };
  SbVec3f up = sides.empty() ? usualUp : std::ranges::max(sides, {}, uprightness);
  up = (up - normal * up.dot(normal)) / up.dot(usualUp);
  up.normalize();
  const SbVec3f right = up.cross(normal);
  return {SbMatrix(right[0], right[1], right[2], 0, up[0], up[1], up[2], 0, normal[0], normal[1], normal[2], 0, 0, 0, 0,
                   1)};
}

}  // namespace inventor_cuda::toolkit
