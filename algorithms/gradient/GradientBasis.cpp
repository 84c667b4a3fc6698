#include <cmath>

#include "algorithms/gradient/Gradient.h"
#include "interop/Error.h"

namespace inventor_cuda::algorithms {
namespace {

using Vector = std::array<double, 3>;

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// Removes from `vector` its part along `other`.
void reject(Vector& vector, const Vector& other) {
  const double share = dot(other, other) > 0 ? dot(vector, other) / dot(other, other) : 0;
  for (int row = 0; row < 3; ++row) vector[row] -= share * other[row];
}

}  // namespace

GradientBasis gradientBasisOf(const Layout& layout) {
  const auto stepOf = [&](int axis) {
    const Matrix& m = layout.matrix;
    return layout.dimensions[axis] > 1 ? Vector{m[0][axis], m[1][axis], m[2][axis]} : Vector{};
  };
  GradientBasis basis{};
  for (int axis = 0; axis < 3; ++axis) {
    if (layout.dimensions[axis] <= 1) continue;
    // The dual of a step is at right angles to the other steps, and its product with the step is 1.
    Vector dual = stepOf(axis);
    const Vector second = stepOf((axis + 1) % 3);
    Vector third = stepOf((axis + 2) % 3);
    reject(third, second);
    reject(dual, second);
    reject(dual, third);
    if (!(dot(dual, dual) > 1e-20 * dot(stepOf(axis), stepOf(axis))))
      throw Error("its matrix is singular, so it has no gradient in the world");
    for (int row = 0; row < 3; ++row) basis[row][axis] = dual[row] / dot(dual, dual);
  }
  return basis;
}

}  // namespace inventor_cuda::algorithms
