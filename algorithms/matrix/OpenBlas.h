#pragma once

#include "algorithms/matrix/Blas.h"

/// OpenBLAS picks the processor's widest instructions when it runs, where Eigen has only those of the build's flags.
/// It is optional, so nothing of it is needed to build.
namespace inventor_cuda::algorithms {

/// Whether the sizes fit its integers, and the work repays loading it.
bool suitsOpenBlas(const Products& products);

/// Returns false, having done nothing, where it is not installed.
bool multiplyWithOpenBlas(const Products& products);

}  // namespace inventor_cuda::algorithms
