#include <inventor_cuda/SoCudaGaussian.h>

#include "algorithms/convolution/Gaussian.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaGaussian, SoCudaNode)

SoCudaGaussian::SoCudaGaussian() {
  SO_NODE_CONSTRUCTOR(SoCudaGaussian);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(sigma, (1, 1, 1));
  SO_NODE_ADD_FIELD(units, (SAMPLES));
  SO_NODE_ADD_FIELD(boundary, (REFLECT));
  defineUnitsEnum(units);
  defineBoundaryEnum(*this);
}

void SoCudaGaussian::compute(Evaluation& run) const {
  const ConstArrayView source = run.input(input);
  const std::array<double, 3> spacing = readSpacing(units, source.layout);
  std::array<double, 3> inSamples{};
  for (int axis = 0; axis < 3; ++axis) {
    const double given = asTyped(sigma.getValue()[axis]);
    inSamples[axis] = given / spacing[axis];
    const bool isInRange = given >= 0 && inSamples[axis] <= algorithms::maxSigma;
    if (!isInRange)
      throw FieldError(sigma,
                       concat(given, " is out of range: a sigma is not negative, and at most a million samples"));
  }
  const ArrayView result = run.output(source.layout.asFiltered());
  algorithms::gaussian(run.stream(), source, result, inSamples, readBoundary(boundary),
                       run.state<algorithms::GaussianWorkspace>());
}
