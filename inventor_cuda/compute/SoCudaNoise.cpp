#include <inventor_cuda/SoCudaNoise.h>

#include "algorithms/noise/Noise.h"

using namespace inventor_cuda;

namespace {

struct Noise final : dataflow::Operation {
  explicit Noise(std::uint32_t number) : seed(number) {}

  auto values() const { return seed; }
  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  void run(const dataflow::Tile& tile) const override { algorithms::noise(tile.stream, tile.output, seed, tile.box, tile.whole); }

  std::uint32_t seed;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaNoise, SoCudaNode)

SoCudaNoise::SoCudaNoise() {
  SO_NODE_CONSTRUCTOR(SoCudaNoise);
  SO_NODE_ADD_FIELD(dimensions, (256, 256, 1));
  SO_NODE_ADD_FIELD(components, (1));
  SO_NODE_ADD_FIELD(seed, (0));
}

void SoCudaNoise::compute(Evaluation& run) const {
  const Layout layout = readLayout(ElementType::FLOAT, dimensions, readComponents(components));
  run.blameForSize(dimensions);
  run.apply(Noise(static_cast<std::uint32_t>(seed.getValue())), {}, layout);
}
