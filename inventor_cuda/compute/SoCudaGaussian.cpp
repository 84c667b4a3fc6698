#include <inventor_cuda/SoCudaGaussian.h>

#include "algorithms/convolution/Gaussian.h"
#include "inventor_cuda/compute/FilterFields.h"
#include "inventor_cuda/core/Memo.h"

using namespace inventor_cuda;

namespace {

struct Gaussian final : dataflow::Operation {
  Gaussian(const std::array<double, 3>& inSamples, algorithms::Boundary edges) : sigma(inSamples), boundary(edges) {}

  auto values() const { return std::tie(sigma, boundary); }
  dataflow::Reach reach() const override {
    using algorithms::gaussianRadius;
    dataflow::Reach around =
        reachOf({gaussianRadius(sigma[0]), gaussianRadius(sigma[1]), gaussianRadius(sigma[2])}, boundary);
    if (isOnePass) around.leastSize = algorithms::VolumePass::leastSize;
    return around;
  }
  std::size_t workBytes(const Layout& output) const override { return isOnePass ? 0 : output.byteCount(); }
  void run(const dataflow::Tile& tile) const override {
    algorithms::gaussian(tile.stream, tile.input(), tile.output, sigma, boundary,
                         tile.state<algorithms::GaussianWorkspace>(), isOnePass);
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& stride) const override {
    return std::make_shared<Gaussian>(inCoarseSamples(sigma, stride), boundary);
  }

  std::array<double, 3> sigma;
  algorithms::Boundary boundary;
  bool isOnePass = false;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaGaussian, SoCudaNode)

SoCudaGaussian::SoCudaGaussian() {
  SO_NODE_CONSTRUCTOR(SoCudaGaussian);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to smooth");
  SO_CUDA_ADD_FIELD(sigma, (1, 1, 1), "The deviation along x, y and z; 0 leaves an axis alone",
                    .range = FieldRange::atLeast(0), .quantity = FieldInfo::Quantity::LENGTH);
  SO_CUDA_ADD_FIELD(units, (SAMPLES),
                    "The unit of sigma; WORLD is the unit of the input's matrix, such as millimetres");
  SO_CUDA_ADD_FIELD(boundary, (REFLECT), "What lies beyond the edges, as in scipy.ndimage");
  defineUnitsEnum(units);
  defineBoundaryEnum(*this);
}

void SoCudaGaussian::compute(Evaluation& run) const {
  const Operand source = run.describe(input);
  const std::array<double, 3> inSamples = readSigma(sigma, units, source.layout());
  const Layout layout = source.layout().asFiltered();
  Gaussian gaussian(inSamples, readBoundary(boundary));
  gaussian.isOnePass = algorithms::isOnePass(run.stream(), layout, inSamples);
  run.apply(gaussian, {source}, layout);
  // The one-pass kernel rounds differently, so stages would not give the same result.
  if (gaussian.isOnePass) return;
  stageByAxes(Memo::of(*this).applied(), {inSamples[0] > 0, inSamples[1] > 0, inSamples[2] > 0},
              [&](const algorithms::FftAxes& axes) {
                const auto stage = std::make_shared<Gaussian>(gaussian);
                for (int axis = 0; axis < 3; ++axis) stage->sigma[axis] = axes[axis] ? inSamples[axis] : 0;
                return stage;
              });
}
