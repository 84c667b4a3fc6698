#pragma once

#include <cmath>

#include "algorithms/core/Length.h"
#include "interop/ArrayView.h"

namespace inventor_cuda::algorithms {

struct alignas(8) Float2 {
  float x;
  float y;
};

template <class Real>
struct Vector3 {
  Real x;
  Real y;
  Real z;

  friend PORTABLE Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend PORTABLE Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend PORTABLE Vector3 operator*(Vector3 a, Real factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
  friend PORTABLE Vector3 operator*(Vector3 a, Vector3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

  friend PORTABLE bool isFinite(Vector3 a) { return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z); }
  friend PORTABLE Real dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend PORTABLE Vector3 cross(Vector3 a, Vector3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }

  template <class Other>
  PORTABLE Vector3<Other> as() const {
    return {static_cast<Other>(x), static_cast<Other>(y), static_cast<Other>(z)};
  }
};

using Int3 = Vector3<int>;
using Float3 = Vector3<float>;
using Double3 = Vector3<double>;

template <class Real>
PORTABLE Real lengthOf(Vector3<Real> a) {
  return lengthOf(a.x, a.y, a.z);
}

PORTABLE Double3 columnOf(const Matrix& matrix, int column) {
  return {matrix[0][column], matrix[1][column], matrix[2][column]};
}

/// The three columns of a matrix without its translation.
template <class Real>
struct Basis {
  static Basis of(const Matrix& matrix, double factor = 1) {
    const auto column = [&](int axis) { return (columnOf(matrix, axis) * factor).template as<Real>(); };
    return {column(0), column(1), column(2)};
  }

  PORTABLE Vector3<Real> operator*(Vector3<Real> a) const { return x * a.x + y * a.y + z * a.z; }

  Vector3<Real> x;
  Vector3<Real> y;
  Vector3<Real> z;
};

PORTABLE Double3 movedBy(const Matrix& matrix, Double3 point) {
  return columnOf(matrix, 0) * point.x + columnOf(matrix, 1) * point.y + columnOf(matrix, 2) * point.z +
         columnOf(matrix, 3);
}

inline Matrix translationBy(Double3 way) {
  return {{{1, 0, 0, way.x}, {0, 1, 0, way.y}, {0, 0, 1, way.z}, {0, 0, 0, 1}}};
}

/// Transforms a gradient from the input space of `matrix` to its output space, up to a positive factor.
inline Basis<float> normalBasisOf(const Matrix& matrix) {
  const auto [x, y, z] = Basis<double>::of(matrix);
  const Basis<double> normals{cross(y, z), cross(z, x), cross(x, y)};
  const double longest = greaterOf(lengthOf(normals.x), greaterOf(lengthOf(normals.y), lengthOf(normals.z)));
  const double factor = (dot(x, normals.x) < 0 ? -1 : 1) / longest;
  return {(normals.x * factor).as<float>(), (normals.y * factor).as<float>(), (normals.z * factor).as<float>()};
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
