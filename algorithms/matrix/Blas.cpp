#include "algorithms/matrix/Blas.h"

#include <algorithm>
#include <climits>
#include <complex>
#include <string>

#include "interop/LateLibrary.h"
#include "interop/Watch.h"

namespace inventor_cuda::algorithms {
namespace {

/// The Fortran interface of GEMM, which every build of OpenBLAS has, and which is the same for the four types.
using Gemm = void(const char* transposeA, const char* transposeB, const int* rows, const int* columns, const int* depth,
                  const void* alpha, const void* a, const int* pitchOfA, const void* b, const int* pitchOfB,
                  const void* beta, void* result, const int* pitchOfResult);

constexpr LateLibrary openblas{"libopenblas.so.0", "matrix products on the CPU"};

template <class Scalar>
void multiplyWith(Gemm* gemm, const Products& products) {
  const auto rows = static_cast<int>(products.rows);
  const auto depth = static_cast<int>(products.depth);
  const auto columns = static_cast<int>(products.columns);
  const Scalar one = 1;
  const Scalar zero = 0;
  // OpenBLAS spreads a larger product over the cores itself.
  const bool areSmall = products.rows * products.columns < (1 << 14) / products.depth;
#pragma omp parallel for schedule(static) if (areSmall && products.batch > 1)
  for (std::int64_t index = 0; index < products.batch; ++index) {
    // BLAS is column-major, so the operands are swapped: (a b)' is b' a'.
    gemm("N", "N", &columns, &rows, &depth, &one, static_cast<const Scalar*>(products.b) + index * products.strideOfB,
         &columns, static_cast<const Scalar*>(products.a) + index * products.strideOfA, &depth, &zero,
         static_cast<Scalar*>(products.result) + index * products.rows * products.columns, &columns);
  }
}

class HostBlas final : public Blas {
 public:
  /// Works in pieces of rows or of the batch, so that a Watch can stop it between pieces.
  void multiply(Stream /*stream*/, const Products& all) override {
    if (std::max(all.depth, all.columns) > INT_MAX) throw Error("on the CPU a matrix has 2^31 - 1 columns at most");
    static const std::string build = LATE_AS(openblas, openblas_get_config, char*())();
    if (build.find("USE64BITINT") != std::string::npos)
      throw Error("libopenblas.so.0 was built with 64-bit integers, and we need the usual build",
                  ErrorCode::DEVICE_FAILURE);
    constexpr std::int64_t mostMultiplications = INT_MAX;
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
    switch (products.type) {
      case ElementType::DOUBLE: return multiplyWith<double>(LATE_AS(openblas, dgemm_, Gemm), products);
      case ElementType::COMPLEX_FLOAT:
        return multiplyWith<std::complex<float>>(LATE_AS(openblas, cgemm_, Gemm), products);
      case ElementType::COMPLEX_DOUBLE:
        return multiplyWith<std::complex<double>>(LATE_AS(openblas, zgemm_, Gemm), products);
      default: return multiplyWith<float>(LATE_AS(openblas, sgemm_, Gemm), products);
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
