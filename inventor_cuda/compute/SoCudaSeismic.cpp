#include <inventor_cuda/SoCudaSeismic.h>

#include "algorithms/seismic/Seismic.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

static_assert(SoCudaSeismic::FREQUENCY == static_cast<int>(algorithms::SeismicAttribute::FREQUENCY));

SO_CUDA_NODE_SOURCE(SoCudaSeismic, SoCudaNode)

SoCudaSeismic::SoCudaSeismic() {
  SO_NODE_CONSTRUCTOR(SoCudaSeismic);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(attribute, (ENVELOPE));
  SO_NODE_ADD_FIELD(axis, (X));
  defineEnum(attribute, {"HILBERT", "ENVELOPE", "PHASE", "FREQUENCY"});
  defineEnum(axis, {"X", "Y", "Z"});
}

void SoCudaSeismic::compute(Evaluation& run) const {
  const ConstArrayView source = run.input(input);
  requireReal(input, source.layout);
  const double interval = attribute.getValue() == FREQUENCY ? spacingAlong(axis.getValue(), source.layout, input) : 1;
  algorithms::seismicAttribute(run.stream(), source, run.output(source.layout.asFloating()),
                               static_cast<algorithms::SeismicAttribute>(attribute.getValue()), axis.getValue(),
                               interval, run.state<algorithms::SeismicWorkspace>());
}
