#include <inventor_cuda/SoCudaMedian.h>

#include "algorithms/median/Median.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaMedian, SoCudaNode)

SoCudaMedian::SoCudaMedian() {
  SO_NODE_CONSTRUCTOR(SoCudaMedian);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(size, (3, 3, 3));
  SO_NODE_ADD_FIELD(boundary, (REFLECT));
  defineBoundaryEnum(*this);
}

void SoCudaMedian::compute(Evaluation& run) const {
  const ConstArrayView source = run.input(input);
  requireReal(input, source.layout);
  Dimensions window = toDimensions(size.getValue());
  std::int64_t samples = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (window[axis] > 1 && source.layout.dimensions[axis] == 1) window[axis] = 1;
    samples *= window[axis];
    if (samples < 1 || samples > algorithms::maxMedianSamples) {
      throw FieldError(size, concat(toText(toDimensions(size.getValue())),
                                    " is out of range: each side is 1 or more, and the box has at most ",
                                    algorithms::maxMedianSamples, " samples"));
    }
  }
  algorithms::median(run.stream(), source, run.output(source.layout), window, readBoundary(boundary),
                     run.state<Buffer>());
}
