#include <inventor_cuda/SoCudaNoise.h>

#include "algorithms/noise/Noise.h"

using namespace inventor_cuda;

namespace {

struct Noise final : dataflow::Operation {
  explicit Noise(std::uint32_t number) : seed(number) {}

  auto values() const { return seed; }
  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  void run(const dataflow::Tile& tile) const override {
    algorithms::noise(tile.stream, tile.output, seed, tile.box, tile.whole);
  }

  std::uint32_t seed;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaNoise, SoCudaNode)

SoCudaNoise::SoCudaNoise() {
  SO_NODE_CONSTRUCTOR(SoCudaNoise);
  SO_CUDA_ADD_FIELD(dimensions, (256, 256, 1), "The array's size");
  SO_CUDA_ADD_FIELD(components, (1), "The values in a sample", .range = {{1, maxComponents}});
  SO_CUDA_ADD_FIELD(seed, (0), "Each seed gives other values");
}

void SoCudaNoise::compute(Evaluation& run) const {
  const Layout layout = readLayout(ElementType::FLOAT, dimensions, components.getValue());
  run.blameForSize(dimensions);
  run.apply(Noise(static_cast<std::uint32_t>(seed.getValue())), {}, layout);
}
