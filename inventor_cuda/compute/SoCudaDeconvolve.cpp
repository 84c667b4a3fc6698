#include <fmt/format.h>
#include <inventor_cuda/SoCudaDeconvolve.h>

#include <cmath>

#include "algorithms/restore/Deconvolution.h"
#include "inventor_cuda/compute/FilterFields.h"
#include "inventor_cuda/core/Reports.h"

using namespace inventor_cuda;

namespace {

/// Its inputs are the observed array, the PSF if it has one, and in a later stage the estimate.
struct Deconvolve final : dataflow::Operation {
  struct Work : algorithms::DeconvolutionWorkspace {
    bool hasNoticedNegatives = false;
    Dimensions noticedOffset{};
  };

  auto values() const { return std::tie(sigma, steps); }
  dataflow::Reach reach() const override {
    Dimensions margin{};
    for (int axis = 0; axis < 3; ++axis) {
      // A step blurs twice, and holes start from one more blur.
      margin[axis] = (2 * steps + 1) * (psfSize ? (*psfSize)[axis] / 2 : algorithms::gaussianRadius(sigma[axis]));
    }
    dataflow::Reach around = dataflow::Reach::around(margin);
    if (isOnePass) around.leastSize = algorithms::VolumePass::leastSize;
    return around;
  }
  Box inputBox(std::size_t index, const Layout& input, const Box& box) const override {
    return psfSize && index == 1 ? input.box() : box;
  }
  std::size_t workBytes(const Layout& output) const override {
    const std::size_t bytes = output.byteCount();
    return 3 * bytes + (psfSize ? algorithms::convolutionWorkBytes(output, *psfSize, false) : isOnePass ? 0 : bytes);
  }
  /// run() waits for the device, to learn whether the input has holes.
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override {
    algorithms::Deconvolution task{.observed = tile.input(),
                                   .observedVersion = tile.inputs[0].version,
                                   .sigma = sigma,
                                   .inOnePass = isOnePass,
                                   .steps = steps,
                                   .isLast = isLast};
    if (psfSize) {
      task.psf = {tile.input(1).data, {tile.input(1).layout.type, *psfSize}};
      task.psfVersion = tile.inputs[1].version;
    }
    if (tile.inputs.size() > (psfSize ? 2 : 1)) task.estimate = tile.inputs.back().view.data;
    auto& work = tile.state<Work>();
    const double least = algorithms::deconvolve(tile.stream, task, tile.output, work);
    if (const auto [x, y, z] = work.peakOffset; psfSize && isLast &&
                                                std::exchange(work.noticedOffset, work.peakOffset) != work.peakOffset &&
                                                work.peakOffset != Dimensions{}) {
      postNotice(owner, fmt::format("the PSF's peak is {} {} {} samples from its middle, which moves the result the "
                                    "other way; an SoCudaExtract can centre it",
                                    x, y, z));
    }
    if (least < 0 && isLast && !std::exchange(work.hasNoticedNegatives, true)) {
      postNotice(owner, fmt::format("its input has negative samples, such as {:g}, which count as 0; to keep them, add "
                                    "a constant first and take it off afterwards",
                                    least));
    }
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& stride) const override {
    if (psfSize) return nullptr;
    const auto coarse = std::make_shared<Deconvolve>(*this);
    coarse->sigma = inCoarseSamples(sigma, stride);
    coarse->isOnePass = false;
    return coarse;
  }

  std::optional<Dimensions> psfSize;
  std::array<double, 3> sigma{};
  int steps = 0;
  bool isOnePass = false;
  bool isLast = true;
  std::string owner;
};

/// A PSF goes by index, so one that was measured at another spacing would undo another blur.
void compareSpacings(Evaluation& run, const Layout& input, const Layout& psf) {
  if (!input.hasMatrix() || !psf.hasMatrix()) return;
  for (int axis = 0; axis < 3; ++axis) {
    const Unit ofInput = input.description.world.axisUnits[axis];
    const Unit ofPsf = psf.description.world.axisUnits[axis];
    const double spacing = psf.spacing(axis) * (ofInput == ofPsf ? 1 : metersIn(ofPsf) / metersIn(ofInput));
    if (input.dimensions[axis] == 1 || psf.dimensions[axis] == 1 || !std::isnormal(spacing)) continue;
    if (std::abs(spacing / input.spacing(axis) - 1) < 0.02) continue;
    return run.notice(
        fmt::format("along {} the PSF's spacing is {:g} and the input's {:g}; the PSF is taken sample by sample, "
                    "unless an SoCudaResample gives it that spacing",
                    "xyz"[axis], spacing, input.spacing(axis)));
  }
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaDeconvolve, SoCudaNode)

SoCudaDeconvolve::SoCudaDeconvolve() {
  SO_NODE_CONSTRUCTOR(SoCudaDeconvolve);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The blurred array");
  SO_CUDA_ADD_FIELD(psf, (nullptr), "The image of a point, at the input's spacing, with its middle at half its size");
  SO_CUDA_ADD_FIELD(sigma, (1, 1, 1), "Without a psf, the deviations of a Gaussian blur along x, y and z",
                    .range = FieldRange::atLeast(0), .quantity = FieldInfo::Quantity::LENGTH);
  SO_CUDA_ADD_FIELD(units, (SAMPLES),
                    "The unit of sigma; WORLD is the unit of the input's matrix, such as micrometres");
  SO_CUDA_ADD_FIELD(iterations, (10), "More steps sharpen more, and raise the noise", .range = {{0, 100'000}},
                    .slider = {{0, 100}});
  defineUnitsEnum(units);
}

void SoCudaDeconvolve::compute(Evaluation& run) const {
  std::vector inputs{run.describe(input)};
  requireReal(input, inputs[0].layout());
  const Layout layout = inputs[0].layout().asFiltered();
  Deconvolve deconvolve;
  deconvolve.steps = iterations.getValue();
  deconvolve.owner = inventor_cuda::describe(*this);
  if (psf.getValue()) {
    const Layout& spread = inputs.emplace_back(run.describe(psf)).layout();
    if (spread.components > 1 && spread.description.meaning != Meaning::VALUES &&
        spread.description.meaning != Meaning::VECTORS)
      throw FieldError(
          psf, fmt::format("it has {} channels, and needs one; SoCudaFile's channel picks one", spread.components));
    deconvolve.psfSize = sizeOfWeights(psf, spread);
    compareSpacings(run, layout, spread);
  } else {
    deconvolve.sigma = readSigma(sigma, units, layout);
    if (units.getValue() == WORLD && layout.description.world.lengthUnit() == Unit::NONE && layout.spacing(0) == 1 &&
        layout.spacing(2) == 1)
      run.notice("its input has no spacing, so sigma counts samples; the input's field matrix can give it one");
    deconvolve.isOnePass = algorithms::isOnePass(run.stream(), layout, deconvolve.sigma);
  }
  run.apply(deconvolve, inputs, layout);
  stageBySteps(Memo::of(*this).applied(), deconvolve.steps, [&](int steps, bool isLast) {
    const auto stage = std::make_shared<Deconvolve>(deconvolve);
    stage->steps = steps;
    stage->isLast = isLast;
    return stage;
  });
}
