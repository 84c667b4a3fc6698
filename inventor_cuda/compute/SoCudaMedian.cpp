#include <fmt/format.h>
#include <inventor_cuda/SoCudaMedian.h>

#include "algorithms/median/Median.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

namespace {

struct Median final : dataflow::Operation {
  Median(const Dimensions& size, algorithms::Boundary edges) : window(size), boundary(edges) {}

  auto values() const { return std::tie(window, boundary); }
  dataflow::Reach reach() const override { return reachOf({window[0] / 2, window[1] / 2, window[2] / 2}, boundary); }
  std::size_t workBytes(const Layout& output) const override {
    std::size_t bytes = std::max<std::size_t>(sizeOf(output.type), 4) * output.components;
    for (int axis = 0; axis < 3; ++axis) bytes *= output.dimensions[axis] + window[axis] - 1;
    return bytes;
  }
  void run(const dataflow::Tile& tile) const override {
    algorithms::median(tile.stream, tile.input(), tile.output, window, boundary, tile.state<Buffer>());
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& stride) const override {
    const auto scaled = [&](int axis) { return window[axis] / stride[axis] | 1; };
    return std::make_shared<Median>(Dimensions{scaled(0), scaled(1), scaled(2)}, boundary);
  }

  Dimensions window;
  algorithms::Boundary boundary;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaMedian, SoCudaNode)

SoCudaMedian::SoCudaMedian() {
  SO_NODE_CONSTRUCTOR(SoCudaMedian);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to filter");
  SO_CUDA_ADD_FIELD(size, (3, 3, 3), "The box's size; axes of length 1 are left alone",
                    .quantity = FieldInfo::Quantity::SAMPLES);
  SO_CUDA_ADD_FIELD(boundary, (REFLECT), "What lies beyond the edges, as in scipy.ndimage");
  defineBoundaryEnum(*this);
}

void SoCudaMedian::compute(Evaluation& run) const {
  const Operand source = run.describe(input);
  requireReal(input, source.layout());
  Dimensions window = toDimensions(size.getValue());
  std::int64_t samples = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (window[axis] > 1 && source.layout().dimensions[axis] == 1) window[axis] = 1;
    samples *= window[axis];
    if (samples < 1 || samples > algorithms::maxMedianSamples) {
      throw FieldError(size,
                       fmt::format("{} is out of range: each side is 1 or more, and the box has at most {} samples",
                                   toText(toDimensions(size.getValue())), algorithms::maxMedianSamples));
    }
  }
  run.apply(Median(window, readBoundary(boundary)), {source}, source.layout());
}
