#include <fmt/format.h>
#include <inventor_cuda/SoCudaConvolution.h>

#include <algorithm>

#include "algorithms/convolution/Convolution.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

namespace {

struct Convolve final : dataflow::Operation {
  Convolve(const Dimensions& weights, bool isLine, algorithms::Boundary edges)
      : size(weights), isSeparable(isLine), boundary(edges) {}

  auto values() const { return std::tie(isSeparable, boundary); }
  std::int64_t count() const { return size[0] * size[1] * size[2]; }
  dataflow::Reach reach() const override {
    const auto along = [&](int axis) { return (isSeparable ? count() : size[axis]) / 2; };
    dataflow::Reach around = reachOf({along(0), along(1), along(2)}, boundary);
    // A separable kernel leaves an axis of length 1 alone.
    around.leastSize = {2, 2, 2};
    return around;
  }
  Box inputBox(std::size_t index, const Layout& input, const Box& box) const override {
    return index == 0 ? box : input.box();
  }
  std::size_t workBytes(const Layout& output) const override {
    return algorithms::convolutionWorkBytes(output, size, isSeparable);
  }
  void run(const dataflow::Tile& tile) const override {
    const ConstArrayView weights{tile.input(1).data, {tile.input(1).layout.type, size}};
    algorithms::convolve(tile.stream,
                         {tile.input(), weights, tile.inputs[0].version, tile.inputs[1].version, isSeparable, boundary},
                         tile.output, tile.state<algorithms::ConvolutionWorkspace>());
  }

  Dimensions size;
  bool isSeparable;
  algorithms::Boundary boundary;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaConvolution, SoCudaNode)

SoCudaConvolution::SoCudaConvolution() {
  SO_NODE_CONSTRUCTOR(SoCudaConvolution);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to filter");
  SO_CUDA_ADD_FIELD(kernel, (nullptr), "Real weights, read by their NumPy shape: the last axis lies along x");
  SO_CUDA_ADD_FIELD(separable, (FALSE), "Applies the kernel, a line of weights, along each axis longer than 1");
  SO_CUDA_ADD_FIELD(boundary, (REFLECT), "What lies beyond the edges, as in scipy.ndimage");
  defineBoundaryEnum(*this);
}

void SoCudaConvolution::compute(Evaluation& run) const {
  const Operand source = run.describe(input);
  const Operand weights = run.describe(kernel);
  const Dimensions size = sizeOfWeights(kernel, weights.layout());
  if (separable.getValue() && std::ranges::max(size) != weights.layout().elementCount())
    throw FieldError(kernel, fmt::format("a separable kernel is one line of weights, and this is {}", toText(size)));
  run.apply(Convolve(size, separable.getValue() != FALSE, readBoundary(boundary)), {source, weights},
            source.layout().asFloating());
}
