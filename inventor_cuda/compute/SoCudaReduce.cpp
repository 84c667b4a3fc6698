#include <inventor_cuda/SoCudaReduce.h>

#include "algorithms/reduce/Reduce.h"

using namespace inventor_cuda;

static_assert(SoCudaReduce::STDDEV == static_cast<int>(algorithms::ReduceOperation::STDDEV));
static_assert(SoCudaReduce::Z == static_cast<int>(algorithms::ReduceAxis::Z));

SO_CUDA_NODE_SOURCE(SoCudaReduce, SoCudaNode)

SoCudaReduce::SoCudaReduce() {
  SO_NODE_CONSTRUCTOR(SoCudaReduce);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(operation, (SUM));
  SO_NODE_ADD_FIELD(axis, (ALL));
  defineEnum(operation, {"SUM", "MIN", "MAX", "MEAN", "STDDEV"});
  defineEnum(axis, {"ALL", "X", "Y", "Z"});
}

void SoCudaReduce::compute(Evaluation& run) const {
  const auto wanted = static_cast<algorithms::ReduceOperation>(operation.getValue());
  const auto along = static_cast<algorithms::ReduceAxis>(axis.getValue());
  const ConstArrayView source = run.input(input);
  const ArrayView result = run.output(algorithms::reducedLayout(source.layout, wanted, along));
  if (source.layout.sampleCount() == 0 && result.layout.sampleCount() > 0 && isInteger(result.layout.type)) {
    throw FieldError(input, "the array is empty, so it has no minimum or maximum");
  }
  algorithms::reduce(run.stream(), source, result, wanted, along, run.state<Buffer>());
}
