#include "algorithms/matrix/OpenBlas.h"

#include <algorithm>
#include <complex>
#include <limits>
#include <string_view>

#include "interop/SharedLibrary.h"

namespace inventor_cuda::algorithms {
namespace {

/// Fortran's interface, which every build of it has, and which is the same for the four types.
using Gemm = void(const char* transposeA, const char* transposeB, const int* rows, const int* columns, const int* depth,
                  const void* alpha, const void* a, const int* pitchOfA, const void* b, const int* pitchOfB,
                  const void* beta, void* result, const int* pitchOfResult);

struct OpenBlas {
  SharedLibrary library{"libopenblas.so.0", "quick matrix products on the CPU"};
  std::string_view configuration = library.find<char*()>("openblas_get_config")();
  Gemm* sgemm = library.find<Gemm>("sgemm_");
  Gemm* dgemm = library.find<Gemm>("dgemm_");
  Gemm* cgemm = library.find<Gemm>("cgemm_");
  Gemm* zgemm = library.find<Gemm>("zgemm_");
};

const OpenBlas* findOpenBlas() try {
  const auto& blas = loaded<OpenBlas>();
  // A build with 64-bit integers may have the same names.
  return blas.configuration.find("USE64BITINT") == std::string_view::npos ? &blas : nullptr;
} catch (const Error&) {
  return nullptr;
}

template <class Scalar>
void multiplyWith(Gemm* gemm, const Products& products) {
  const auto rows = static_cast<int>(products.rows);
  const auto depth = static_cast<int>(products.depth);
  const auto columns = static_cast<int>(products.columns);
  const Scalar one = 1;
  const Scalar zero = 0;
  // One at a time, since it has threads of its own. It is column-major, and (a b)' is b' a'.
  for (std::int64_t index = 0; index < products.batch; ++index) {
    gemm("N", "N", &columns, &rows, &depth, &one, static_cast<const Scalar*>(products.b) + index * products.strideOfB,
         &columns, static_cast<const Scalar*>(products.a) + index * products.strideOfA, &depth, &zero,
         static_cast<Scalar*>(products.result) + index * products.rows * products.columns, &columns);
  }
}

}  // namespace

bool suitsOpenBlas(const Products& products) {
  // A thinner product is bound by memory, and Eigen is as quick or quicker.
  constexpr std::int64_t shortestSide = 64;
  constexpr double leastWork = 256 * 256 * 256;
  const auto [shortest, longest] = std::minmax({products.rows, products.depth, products.columns});
  return shortest >= shortestSide && longest <= std::numeric_limits<int>::max() &&
         static_cast<double>(products.rows * products.depth) * static_cast<double>(products.columns) >= leastWork;
}

bool multiplyWithOpenBlas(const Products& products) {
  static const OpenBlas* const blas = findOpenBlas();
  if (!blas) return false;
  switch (products.type) {
    case ElementType::DOUBLE: multiplyWith<double>(blas->dgemm, products); break;
    case ElementType::COMPLEX_FLOAT: multiplyWith<std::complex<float>>(blas->cgemm, products); break;
    case ElementType::COMPLEX_DOUBLE: multiplyWith<std::complex<double>>(blas->zgemm, products); break;
    default: multiplyWith<float>(blas->sgemm, products);
  }
  return true;
}

}  // namespace inventor_cuda::algorithms
