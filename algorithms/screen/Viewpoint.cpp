#include "algorithms/screen/Viewpoint.h"

#include <algorithm>

namespace inventor_cuda::algorithms {

Viewpoint Viewpoint::before(const Matrix& matrix) const {
  Viewpoint view = *this;
  view.toEye = product(toEye, matrix);
  for (Vector4& plane : view.clipPlanes) plane = planeBefore(matrix, plane);
  return view;
}

ScreenRegion Viewpoint::regionOf(Double3 low, Double3 high) const {
  const Matrix toClip = product(projection, toEye);
  std::array<double, 2> least{1, 1};
  std::array<double, 2> most{-1, -1};
  for (int corner = 0; corner < 8; ++corner) {
    const Vector4 seen = product(toClip, Vector4{(corner & 1) != 0 ? high.x : low.x, (corner & 2) != 0 ? high.y : low.y,
                                                 (corner & 4) != 0 ? high.z : low.z, 1});
    const bool isInFront = seen[3] > 0 && std::isfinite(seen[0] + seen[1] + seen[3]);
    if (!isInFront) return {0, 0, width, height};
    for (int axis = 0; axis < 2; ++axis) {
      least[axis] = std::min(least[axis], seen[axis] / seen[3]);
      most[axis] = std::max(most[axis], seen[axis] / seen[3]);
    }
  }
  const auto pixelAt = [](double place, int size) { return (std::clamp(place, -1.0, 1.0) + 1) / 2 * size; };
  const auto x = static_cast<int>(pixelAt(least[0], width));
  const auto y = static_cast<int>(pixelAt(least[1], height));
  return {x, y, static_cast<int>(std::ceil(pixelAt(most[0], width))) - x,
          static_cast<int>(std::ceil(pixelAt(most[1], height))) - y};
}

double Viewpoint::distanceAt(double depth) const {
  return (projection[2][3] - depth * projection[3][3]) / (projection[2][2] - depth * projection[3][2]);
}

Clipping::Clipping(const Viewpoint& view) : count(std::min(static_cast<int>(view.clipPlanes.size()), maxClipPlanes)) {
  std::transform(view.clipPlanes.begin(), view.clipPlanes.begin() + count, planes.begin(), halfSpaceOf);
}

}  // namespace inventor_cuda::algorithms
