#pragma once

#include "algorithms/matrix/Blas.h"
#include "interop/ArrayView.h"
#include "interop/Buffer.h"

/// NumPy's `a @ b`, with each array read by its NumPy shape.
namespace inventor_cuda::algorithms {

struct MatrixWorkspace {
  std::unique_ptr<Blas> blas;
  Buffer convertedA;
  Buffer convertedB;
};

/// The type is floating, and complex or double if either input is. Throws an Error if the shapes do not fit.
Layout productLayout(const Layout& a, const Layout& b);

void matrixProduct(Stream stream, const ConstArrayView& a, const ConstArrayView& b, const ArrayView& result,
                   MatrixWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
