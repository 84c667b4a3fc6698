#pragma once

#include <cstdint>
#include <memory>

#include "interop/ElementType.h"
#include "interop/Stream.h"

struct cublasContext;

namespace inventor_cuda::algorithms {

/// `batch` products of a (rows x depth) and b (depth x columns), all in row-major order and none of them empty.
struct Products {
  ElementType type;  ///< One of the four floating types.
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
  std::int64_t batch;
  const void* a;
  std::int64_t strideOfA;  ///< In elements. With 0, all products use the same matrix.
  const void* b;
  std::int64_t strideOfB;
  void* result;
};

/// One device's library for linear algebra.
class Blas {
 public:
  Blas() = default;
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  virtual ~Blas() = default;

  virtual void multiply(Stream stream, const Products& products) = 0;
  /// cuBLAS's handle, on the stream and with its default settings, or null.
  virtual cublasContext* lend(Stream /*stream*/) { return nullptr; }
};

std::unique_ptr<Blas> makeBlas(const DeviceProperties& device);
/// Loads the library, which would add a tenth of a second to every start if it were linked.
std::unique_ptr<Blas> makeCublas(int cudaIndex);

}  // namespace inventor_cuda::algorithms
