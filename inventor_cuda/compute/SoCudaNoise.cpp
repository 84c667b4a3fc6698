#include <inventor_cuda/SoCudaNoise.h>

#include "algorithms/noise/Noise.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaNoise, SoCudaNode)

SoCudaNoise::SoCudaNoise() {
  SO_NODE_CONSTRUCTOR(SoCudaNoise);
  SO_NODE_ADD_FIELD(dimensions, (256, 256, 1));
  SO_NODE_ADD_FIELD(components, (1));
  SO_NODE_ADD_FIELD(seed, (0));
}

void SoCudaNoise::compute(Evaluation& run) const {
  const Layout layout = readLayout(ElementType::FLOAT, dimensions, readComponents(components));
  const ArrayView result = blaming(dimensions, [&] { return run.output(layout); });
  algorithms::noise(run.stream(), result, static_cast<std::uint32_t>(seed.getValue()));
}
