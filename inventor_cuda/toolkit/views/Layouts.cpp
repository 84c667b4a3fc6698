#include <Inventor/SbMatrix.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace inventor_cuda::toolkit {

bool isVolume(const Layout& layout) { return layout.asImage().dimensions[2] > 1; }

bool isSignal(const Layout& layout) {
  return layout.dimensions[0] > 1 && layout.elementCount() == layout.dimensions[0] && !isComplex(layout.type);
}

SbVec3i32 indexOf(const Layout& layout, std::int64_t sample) {
  const auto [width, height, depth] = layout.dimensions;
  return {static_cast<int>(sample % width), static_cast<int>(sample / width % height),
          static_cast<int>(sample / width / height)};
}

SbMatrix toWorldOf(const Layout& layout) {
  SbMatrix toWorld;
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) toWorld[column][row] = static_cast<float>(layout.matrix[row][column]);
  }
  return toWorld;
}

SbVec3d placeIn(const Layout& layout, const std::array<double, 3>& index) {
  SbVec3d place;
  for (int row = 0; row < 3; ++row)
    place[row] = std::inner_product(index.begin(), index.end(), layout.matrix[row].begin(), layout.matrix[row][3]);
  return place;
}

SbVec3d indexAt(const Layout& layout, const SbVec3d& place) {
  const auto column = [&](int axis) {
    return SbVec3d(layout.matrix[0][axis], layout.matrix[1][axis], layout.matrix[2][axis]);
  };
  SbVec3d index;
  for (int axis = 0; axis < 3; ++axis) {
    const SbVec3d across = column((axis + 1) % 3).cross(column((axis + 2) % 3));
    index[axis] = (place - column(3)).dot(across) / column(axis).dot(across);
  }
  return index;
}

double extentAlong(const Layout& layout, int worldAxis) {
  double extent = 0;
  for (int axis = 0; axis < 3; ++axis)
    extent += std::abs(layout.matrix[worldAxis][axis]) * static_cast<double>(layout.dimensions[axis]);
  return extent;
}

int worldAxisOf(const Layout& layout, int axis) {
  return std::ranges::max({0, 1, 2}, {}, [&](int row) { return std::abs(layout.matrix[row][axis]); });
}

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
