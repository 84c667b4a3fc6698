#pragma once

#include <array>
#include <optional>

#include "algorithms/core/Portable.h"
#include "interop/ArrayView.h"

namespace inventor_cuda::algorithms {

/// A point (w = 1), a direction (w = 0), or a plane that keeps the points whose dot product with it is not negative.
using Vector4 = std::array<double, 4>;

/// Applies `second` first.
Matrix product(const Matrix& first, const Matrix& second);
Matrix transposed(const Matrix& matrix);

/// Nothing if the matrix is singular or not finite.
std::optional<Matrix> inverse(const Matrix& matrix);

PORTABLE double dot(const Vector4& a, const Vector4& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

PORTABLE Vector4 product(const Matrix& matrix, const Vector4& column) {
  return {dot(matrix[0], column), dot(matrix[1], column), dot(matrix[2], column), dot(matrix[3], column)};
}

/// Transforms a plane from the output space of `matrix` to its input space.
inline Vector4 planeBefore(const Matrix& matrix, const Vector4& plane) { return product(transposed(matrix), plane); }

}  // namespace inventor_cuda::algorithms
