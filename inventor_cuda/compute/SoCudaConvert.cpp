#include <inventor_cuda/SoCudaConvert.h>

#include "algorithms/convert/Convert.h"
#include "algorithms/core/Elements.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaConvert, SoCudaNode)

SoCudaConvert::SoCudaConvert() {
  SO_NODE_CONSTRUCTOR(SoCudaConvert);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(type, (FLOAT));
  SO_NODE_ADD_FIELD(scale, (1));
  SO_NODE_ADD_FIELD(shift, (0));
  defineTypeEnum(type);
}

void SoCudaConvert::compute(Evaluation& run) const {
  const ConstArrayView source = run.input(input);
  const double factor = readFinite(scale);
  const double offset = readFinite(shift);
  Layout layout = source.layout.as(static_cast<ElementType>(type.getValue()));
  if (factor != 1 || offset != 0) layout.description = layout.description.blended();
  std::optional<double>& mark = layout.description.noDataMark;
  if (mark && !algorithms::holds(layout.type, *mark)) mark.reset();
  const ArrayView result = run.output(layout);
  algorithms::convertScaled(run.stream(), source, result, factor, offset);
  if (mark && isInteger(layout.type) && !isInteger(source.layout.type))
    algorithms::markHoles(run.stream(), source, result, *mark);
}
