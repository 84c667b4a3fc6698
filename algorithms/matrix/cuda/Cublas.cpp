#include <Sonames.h>
#include <cublas_v2.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "algorithms/core/Pieces.h"
#include "algorithms/core/Portable.h"
#include "algorithms/matrix/Blas.h"
#include "interop/DeviceScope.h"
#include "interop/LateLibrary.h"
#include "interop/cuda/Check.h"

namespace inventor_cuda::algorithms {
namespace {

/// The type is written out because cuBLAS's header overloads the function's name.
using CublasGemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, std::int64_t, std::int64_t,
                                  std::int64_t, const void*, const void*, cudaDataType, std::int64_t, long long,
                                  const void*, cudaDataType, std::int64_t, long long, const void*, void*, cudaDataType,
                                  std::int64_t, long long, std::int64_t, cublasComputeType_t, cublasGemmAlgo_t);

constexpr LateLibrary cublas{sonames::cublas, "matrix products on a CUDA device"};

class Cublas final : public Blas {
 public:
  explicit Cublas(int device) : device_(device) {
    const DeviceScope scope(device_);
    require(LATE(cublas, cublasCreate_v2)(&handle_));
  }

  ~Cublas() override {
    if (hasEnded<cublas>) return;
    const DeviceScope scope(device_);
    LATE(cublas, cublasDestroy_v2)(handle_);
  }

  cublasHandle_t lend(Stream stream) override {
    const DeviceScope scope(device_);
    require(LATE(cublas, cublasSetStream_v2)(handle_, stream.handle()));
    require(LATE(cublas, cublasSetPointerMode_v2)(handle_, CUBLAS_POINTER_MODE_HOST));
    require(LATE(cublas, cublasSetMathMode)(handle_, CUBLAS_DEFAULT_MATH));
    return handle_;
  }

  void multiply(Stream stream, const Products& products) override {
    // The side of cuBLAS's largest tile, so that no piece leaves a tile partly empty.
    constexpr std::int64_t side = 128;
    const double ofLayer = static_cast<double>(std::min(products.rows, side) * std::min(products.columns, side)) *
                           (isComplex(products.type) ? 4 : 1) *
                           arithmeticCost(stream.device(), isDoublePrecision(products.type));
    // Even one tile may be too much for a launch.
    const std::int64_t mostDepth =
        std::min(products.depth, static_cast<std::int64_t>(Pieces::instructionsPerProcessor / ofLayer));
    const double instructions = ofLayer * static_cast<double>(mostDepth);
    const Dimensions tiles{divideRoundingUp(products.columns, side), divideRoundingUp(products.rows, side),
                           products.batch};
    const Pieces pieces(stream.device(), tiles, instructions, 2);
    for (std::int64_t index = 0; index < pieces.count(); ++index) {
      const auto [first, size] = pieces[index];
      const Dimensions start{first[0] * side, first[1] * side, first[2]};
      const Piece piece{start,
                        {std::min(size[0] * side, products.columns - start[0]),
                         std::min(size[1] * side, products.rows - start[1]), size[2]}};
      for (std::int64_t layer = 0; layer < products.depth; layer += mostDepth)
        multiplyPiece(stream, products, piece, layer, std::min(mostDepth, products.depth - layer));
    }
  }

 private:
  /// Multiplies `depth` terms of the inner dimension from `layer` on. Adds to the result unless `layer` is 0.
  void multiplyPiece(Stream stream, const Products& p, const Piece& piece, std::int64_t layer, std::int64_t depth) {
    const DeviceScope scope(device_);
    const bool isDouble = isDoublePrecision(p.type);
    const cudaDataType type =
        isComplex(p.type) ? (isDouble ? CUDA_C_64F : CUDA_C_32F) : (isDouble ? CUDA_R_64F : CUDA_R_32F);
    // These constants are complex. For a real type, cuBLAS reads only the real part.
    alignas(16) constexpr std::array<double, 2> doubleOne{1, 0};
    alignas(16) constexpr std::array<float, 2> floatOne{1, 0};
    alignas(16) constexpr std::array<double, 2> zero{};
    const void* const one = isDouble ? static_cast<const void*>(doubleOne.data()) : floatOne.data();
    checkLaunchFault();
    const auto [column, row, matrix] = piece.first;
    const auto bytes = static_cast<std::int64_t>(sizeOf(p.type));
    const auto* const a = static_cast<const std::byte*>(p.a) + bytes * (matrix * p.strideOfA + row * p.depth + layer);
    const auto* const b =
        static_cast<const std::byte*>(p.b) + bytes * (matrix * p.strideOfB + layer * p.columns + column);
    auto* const result = static_cast<std::byte*>(p.result) + bytes * ((matrix * p.rows + row) * p.columns + column);
    // cuBLAS is column-major, where our matrices are their transposes, and (a b)' is b' a'.
    require(LATE_AS(cublas, cublasGemmStridedBatchedEx_64, CublasGemm)(
        lend(stream), CUBLAS_OP_N, CUBLAS_OP_N, piece.size[0], piece.size[1], depth, one, b, type, p.columns,
        p.strideOfB, a, type, p.depth, p.strideOfA, layer > 0 ? one : zero.data(), result, type, p.columns,
        p.rows * p.columns, piece.size[2], isDouble ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  }

  static void require(cublasStatus_t status) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    throw Error(fmt::format("cuBLAS failed: {}", LATE(cublas, cublasGetStatusString)(status)),
                status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::OUT_OF_MEMORY : ErrorCode::DEVICE_FAILURE);
  }

  int device_;
  cublasHandle_t handle_ = nullptr;
};

}  // namespace

std::unique_ptr<Blas> makeCublas(int cudaIndex) { return std::make_unique<Cublas>(cudaIndex); }

}  // namespace inventor_cuda::algorithms
