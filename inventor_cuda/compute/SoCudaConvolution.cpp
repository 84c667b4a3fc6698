#include <inventor_cuda/SoCudaConvolution.h>

#include <algorithm>

#include "algorithms/convolution/Convolution.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

namespace {

ConstArrayView asWeights(const ConstArrayView& array, const SoCudaConvolution& node) {
  requireReal(node.kernel, array.layout);
  const std::int64_t count = array.layout.elementCount();
  if (count < 1 || count > algorithms::maxKernelElements)
    throw FieldError(node.kernel, concat("it has ", count, " weights, and needs 1 to 2^30"));
  const std::vector<std::int64_t> shape = array.layout.numpyShape();
  if (shape.size() > 3)
    throw FieldError(node.kernel, "it has three axes and components, and so four axes in NumPy's shape");
  ConstArrayView weights{array.data, {array.layout.type, {1, 1, 1}}};
  std::ranges::reverse_copy(shape, weights.layout.dimensions.begin());
  if (node.separable.getValue() && std::ranges::max(shape) != count)
    throw FieldError(node.kernel, concat("a separable kernel is one line of weights, and this is ",
                                         toText(weights.layout.dimensions)));
  return weights;
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaConvolution, SoCudaNode)

SoCudaConvolution::SoCudaConvolution() {
  SO_NODE_CONSTRUCTOR(SoCudaConvolution);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(kernel, (nullptr));
  SO_NODE_ADD_FIELD(separable, (FALSE));
  SO_NODE_ADD_FIELD(boundary, (REFLECT));
  defineBoundaryEnum(*this);
}

void SoCudaConvolution::compute(Evaluation& run) const {
  const algorithms::Convolution task{
      run.input(input),      asWeights(run.input(kernel), *this), run.versionOf(input),
      run.versionOf(kernel), separable.getValue() != FALSE,       readBoundary(boundary)};
  const ArrayView result = run.output(task.source.layout.asFloating());
  algorithms::convolve(run.stream(), task, result, run.state<algorithms::ConvolutionWorkspace>());
}
