#include <inventor_cuda/SoCudaMatrixProduct.h>

#include "algorithms/matrix/MatrixProduct.h"

using namespace inventor_cuda;

namespace {

struct MatrixProduct final : dataflow::Operation {
  static auto values() { return std::tuple(); }
  void run(const dataflow::Tile& tile) const override {
    algorithms::matrixProduct(tile.stream, tile.input(0), tile.input(1), tile.output,
                              tile.state<algorithms::MatrixWorkspace>());
  }
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaMatrixProduct, SoCudaNode)

SoCudaMatrixProduct::SoCudaMatrixProduct() {
  SO_NODE_CONSTRUCTOR(SoCudaMatrixProduct);
  SO_CUDA_ADD_FIELD(a, (nullptr), "The left matrix");
  SO_CUDA_ADD_FIELD(b, (nullptr), "The right matrix");
}

void SoCudaMatrixProduct::compute(Evaluation& run) const {
  const Operand left = run.describe(a);
  const Operand right = run.describe(b);
  run.apply(MatrixProduct(), {left, right},
            blaming(b, [&] { return algorithms::productLayout(left.layout(), right.layout()); }));
}
