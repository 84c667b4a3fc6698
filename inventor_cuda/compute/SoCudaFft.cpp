#include <inventor_cuda/SoCudaFft.h>

#include "algorithms/fft/Fft.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaFft, SoCudaNode)

SoCudaFft::SoCudaFft() {
  SO_NODE_CONSTRUCTOR(SoCudaFft);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(direction, (FORWARD));
  SO_NODE_ADD_FIELD(centered, (FALSE));
  SO_NODE_ADD_FIELD(axes, (1, 1, 1));
  defineEnum(direction, {"FORWARD", "INVERSE"});
}

void SoCudaFft::compute(Evaluation& run) const {
  const algorithms::FftOptions options{readAxes(axes), direction.getValue() == INVERSE, centered.getValue() != FALSE};
  const ConstArrayView source = run.input(input);
  Layout layout = source.layout.asFloating().as(complexTypeFor(source.layout.type));
  layout.description.isSpectrum = direction.getValue() == FORWARD;
  const ArrayView result = run.output(layout);
  algorithms::fft(run.stream(), source, result, options, run.state<algorithms::FftWorkspace>());
}
