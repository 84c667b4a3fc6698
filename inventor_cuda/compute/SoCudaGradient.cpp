#include <inventor_cuda/SoCudaGradient.h>

#include "algorithms/gradient/Gradient.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaGradient, SoCudaNode)

SoCudaGradient::SoCudaGradient() {
  SO_NODE_CONSTRUCTOR(SoCudaGradient);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(magnitude, (FALSE));
  SO_NODE_ADD_FIELD(units, (WORLD));
  defineUnitsEnum(units);
}

void SoCudaGradient::compute(Evaluation& run) const {
  const ConstArrayView source = run.input(input);
  requireReal(input, source.layout);
  const bool isMagnitude = magnitude.getValue() != FALSE;
  Layout layout = source.layout.asFloating();
  if (!isMagnitude && layout.components > 1)
    throw FieldError(
        input,
        concat("it has ", layout.components,
               " components, whose vectors one array cannot hold; set magnitude, or pick one with SoCudaCalculator"));
  if (!isMagnitude) {
    layout.components = 3;
    layout.description = layout.description.placeOnly();
    layout.description.meaning = Meaning::VECTORS;
  }
  const Layout measured = units.getValue() == WORLD ? layout : Layout{layout.type, layout.dimensions};
  const algorithms::GradientBasis basis = blaming(input, [&] { return algorithms::gradientBasisOf(measured); });
  algorithms::gradient(run.stream(), source, run.output(layout), basis, isMagnitude);
}
