#include "algorithms/core/Matrices.h"

#include <Eigen/LU>
#include <bit>

namespace inventor_cuda::algorithms {
namespace {

using Rows = Eigen::Matrix<double, 4, 4, Eigen::RowMajor>;

Rows toEigen(const Matrix& matrix) { return Rows(std::bit_cast<std::array<double, 16>>(matrix).data()); }

Matrix fromEigen(const Rows& rows) {
  std::array<double, 16> entries{};
  Rows::Map(entries.data()) = rows;
  return std::bit_cast<Matrix>(entries);
}

}  // namespace

Matrix product(const Matrix& first, const Matrix& second) { return fromEigen(toEigen(first) * toEigen(second)); }

Matrix transposed(const Matrix& matrix) { return fromEigen(toEigen(matrix).transpose()); }

std::optional<Matrix> inverse(const Matrix& matrix) {
  // No threshold on the determinant would suit both nanometres and kilometres.
  const Rows result = toEigen(matrix).inverse();
  return result.allFinite() ? std::optional(fromEigen(result)) : std::nullopt;
}

}  // namespace inventor_cuda::algorithms
