#pragma once

#include <array>
#include <vector>

#include "algorithms/core/Matrices.h"
#include "algorithms/mesh/Vectors.h"
#include "interop/ScreenRegion.h"

namespace inventor_cuda::algorithms {

/// As many as OpenGL has.
inline constexpr int maxClipPlanes = 8;
inline constexpr int maxLights = 8;

struct Light {
  Vector4 position;  ///< In eye space. With w = 0 it is the direction to the light.
  Float3 color;
};

/// How a shape is seen, in OpenGL's terms.
struct Viewpoint {
  /// The same view, for coordinates that `matrix` maps into the shape's space.
  Viewpoint before(const Matrix& matrix) const;

  /// The pixels that a box may cover.
  ScreenRegion regionOf(Double3 low, Double3 high) const;

  /// The distance in front of the eye at a depth from -1, the near plane, to 1.
  double distanceAt(double depth) const;

  /// The length in eye space of a step along each axis.
  Float3 spacing() const {
    return Double3{lengthOf(columnOf(toEye, 0)), lengthOf(columnOf(toEye, 1)), lengthOf(columnOf(toEye, 2))}
        .as<float>();
  }

  Matrix toEye = identityMatrix;
  Matrix projection = identityMatrix;
  int width = 0;
  int height = 0;
  std::array<float, 2> depthRange{0, 1};
  std::vector<Vector4> clipPlanes;  ///< In the shape's space.
};

/// The points whose height above a plane is not negative.
struct HalfSpace {
  PORTABLE float heightOf(Float3 point) const { return dot(normal, point) + offset; }

  Float3 normal;
  float offset;
};

inline HalfSpace halfSpaceOf(const Vector4& plane) {
  return {Double3{plane[0], plane[1], plane[2]}.as<float>(), static_cast<float>(plane[3])};
}

/// Clip planes as a kernel takes them.
struct Clipping {
  explicit Clipping(const Viewpoint& view);

  int count = 0;
  std::array<HalfSpace, maxClipPlanes> planes{};
};

}  // namespace inventor_cuda::algorithms
