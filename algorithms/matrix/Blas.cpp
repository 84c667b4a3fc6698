#include "algorithms/matrix/Blas.h"

#include <Eigen/Core>
#include <algorithm>
#include <complex>

#include "algorithms/matrix/OpenBlas.h"
#include "interop/Watch.h"

namespace inventor_cuda::algorithms {
namespace {

template <class Scalar>
void multiplyAs(const Products& products) {
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const std::int64_t rows = products.rows;
  const std::int64_t columns = products.columns;
  const auto multiplyOne = [&](std::int64_t index) {
    const Eigen::Map<const Matrix> a(static_cast<const Scalar*>(products.a) + index * products.strideOfA, rows,
                                     products.depth);
    const Eigen::Map<const Matrix> b(static_cast<const Scalar*>(products.b) + index * products.strideOfB,
                                     products.depth, columns);
    Eigen::Map<Matrix>(static_cast<Scalar*>(products.result) + index * rows * columns, rows, columns).noalias() = a * b;
  };
  // Eigen spreads a single product over the cores itself.
  if (products.batch == 1) return multiplyOne(0);
#pragma omp parallel for schedule(static)
  for (std::int64_t index = 0; index < products.batch; ++index) multiplyOne(index);
}

class HostBlas final : public Blas {
 public:
  /// In pieces of rows or of the batch, between which it can be stopped.
  void multiply(Stream /*stream*/, const Products& all) override {
    constexpr std::int64_t mostMultiplications = std::int64_t{1} << 32;
    const std::int64_t rows =
        std::max<std::int64_t>(mostMultiplications / std::max<std::int64_t>(all.depth * all.columns, 1), 256);
    const std::int64_t batch = std::max<std::int64_t>(rows / std::max<std::int64_t>(all.rows, 1), 1);
    const std::size_t bytes = sizeOf(all.type);
    for (std::int64_t index = 0; index < all.batch; index += batch) {
      for (std::int64_t row = 0; row < all.rows; row += rows) {
        StopCheck().throwIfStopped();
        Products piece = all;
        piece.batch = std::min(batch, all.batch - index);
        piece.rows = std::min(rows, all.rows - row);
        piece.a = static_cast<const char*>(all.a) + (index * all.strideOfA + row * all.depth) * bytes;
        piece.b = static_cast<const char*>(all.b) + index * all.strideOfB * bytes;
        piece.result = static_cast<char*>(all.result) + (index * all.rows + row) * all.columns * bytes;
        multiplyPiece(piece);
      }
    }
  }

 private:
  static void multiplyPiece(const Products& products) {
    if (suitsOpenBlas(products) && multiplyWithOpenBlas(products)) return;
    switch (products.type) {
      case ElementType::DOUBLE: return multiplyAs<double>(products);
      case ElementType::COMPLEX_FLOAT: return multiplyAs<std::complex<float>>(products);
      case ElementType::COMPLEX_DOUBLE: return multiplyAs<std::complex<double>>(products);
      default: return multiplyAs<float>(products);
    }
  }
};

}  // namespace

std::unique_ptr<Blas> makeBlas([[maybe_unused]] const DeviceProperties& device) {
#ifdef INVENTOR_CUDA_HAS_CUDA
  if (device.isCuda()) return makeCublas(device.cudaIndex);
#endif
  return std::make_unique<HostBlas>();
}

}  // namespace inventor_cuda::algorithms
