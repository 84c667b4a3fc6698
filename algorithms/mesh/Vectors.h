#pragma once

#include <cmath>

#include "algorithms/core/Portable.h"

namespace inventor_cuda::algorithms {

struct alignas(8) Float2 {
  float x;
  float y;
};

struct Float3 {
  float x;
  float y;
  float z;

  friend PORTABLE Float3 operator+(Float3 a, Float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend PORTABLE Float3 operator-(Float3 a, Float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend PORTABLE Float3 operator*(Float3 a, float factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
};

PORTABLE bool isFinite(Float3 a) { return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z); }

PORTABLE float dot(Float3 a, Float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

PORTABLE Float3 cross(Float3 a, Float3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// Scales the longest component to 1, so that products neither overflow nor vanish, whatever the world's unit.
PORTABLE Float3 rescaled(Float3 a) {
  return a * (1 / greaterOf(std::abs(a.x), greaterOf(std::abs(a.y), std::abs(a.z))));
}

/// The unit normal of the plane of two edges, or +z if they span none.
PORTABLE Float3 normalOf(Float3 first, Float3 second) {
  const Float3 normal = cross(rescaled(first), rescaled(second));
  const float lengthSquared = dot(normal, normal);
  return lengthSquared > 0 ? normal * (1 / std::sqrt(lengthSquared)) : Float3{0, 0, 1};
}

}  // namespace inventor_cuda::algorithms
