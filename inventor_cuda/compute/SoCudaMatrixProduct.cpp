#include <inventor_cuda/SoCudaMatrixProduct.h>

#include "algorithms/matrix/MatrixProduct.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaMatrixProduct, SoCudaNode)

SoCudaMatrixProduct::SoCudaMatrixProduct() {
  SO_NODE_CONSTRUCTOR(SoCudaMatrixProduct);
  SO_NODE_ADD_FIELD(a, (nullptr));
  SO_NODE_ADD_FIELD(b, (nullptr));
}

void SoCudaMatrixProduct::compute(Evaluation& run) const {
  const ConstArrayView left = run.input(a);
  const ConstArrayView right = run.input(b);
  const ArrayView result = run.output(blaming(b, [&] { return algorithms::productLayout(left.layout, right.layout); }));
  algorithms::matrixProduct(run.stream(), left, right, result, run.state<algorithms::MatrixWorkspace>());
}
