#include <inventor_cuda/SoCudaDenoise.h>

#include <algorithm>
#include <cmath>

#include "algorithms/restore/Denoise.h"
#include "inventor_cuda/compute/FilterFields.h"
#include "inventor_cuda/core/Reports.h"

using namespace inventor_cuda;

namespace {

int longAxesOf(const Dimensions& size) {
  return static_cast<int>(std::ranges::count_if(size, [](std::int64_t length) { return length > 1; }));
}

/// The factor by which averaging a block of this size reduces white noise.
double quietingOf(const Dimensions& stride) {
  return std::sqrt(static_cast<double>(stride[0] * stride[1] * stride[2]));
}

/// The noise of each component in one of a few small boxes. So a scan of any size costs the same, and has the same
/// strength at any budget.
struct NoiseInBox final : dataflow::Operation {
  static constexpr int boxCount = 27;

  NoiseInBox(int box, double timesNoise) : number(box), factor(timesNoise) {}

  auto values() const { return std::tie(number, factor); }
  dataflow::Reach reach() const override { return dataflow::Reach::none(); }
  Box inputBox(std::size_t /*index*/, const Layout& input, const Box& /*box*/) const override {
    // No two boxes share a place along any axis, whichever axes the array has.
    const Dimensions digits{number % 3, number / 3 % 3, number / 9};
    const std::int64_t side = std::array{1, 4096, 48, 14}[longAxesOf(input.dimensions)];
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t place = 9 * digits[axis] + 3 * digits[(axis + 1) % 3] + digits[(axis + 2) % 3];
      box.size[axis] = std::min(side, input.dimensions[axis]);
      box.origin[axis] = (input.dimensions[axis] - box.size[axis]) * (place + 3) / 32;
    }
    return box;
  }
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override {
    std::vector<std::byte> samples(tile.input().layout.byteCount());
    tile.stream.download(samples.data(), tile.input().data, samples.size());
    algorithms::Strengths found{};
    for (int part = 0; part < tile.output.layout.components; ++part)
      found[part] = factor * algorithms::estimateNoise({samples.data(), tile.input().layout}, part);
    tile.stream.upload(tile.output.data, found.data(), tile.output.layout.byteCount());
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& stride) const override {
    return std::make_shared<NoiseInBox>(number, factor * quietingOf(stride));
  }

  int number;
  double factor;
};

/// The median noise of the boxes that have any noise.
struct MedianNoise final : dataflow::Operation {
  static auto values() { return std::tuple(); }
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override {
    const std::size_t bytes = tile.output.layout.byteCount();
    std::vector<algorithms::Strengths> boxes(tile.inputs.size());
    for (std::size_t box = 0; box < boxes.size(); ++box)
      tile.stream.download(boxes[box].data(), tile.input(box).data, bytes);
    algorithms::Strengths medians{};
    for (int part = 0; part < tile.output.layout.components; ++part) {
      const auto noiseOf = [&](const algorithms::Strengths& box) { return box[part]; };
      std::ranges::sort(boxes, {}, noiseOf);
      const std::size_t quiet = std::ranges::count(boxes, 0, noiseOf);
      medians[part] = quiet < boxes.size() ? boxes[(quiet + boxes.size()) / 2][part] : 0;
    }
    tile.stream.upload(tile.output.data, medians.data(), bytes);
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& /*stride*/) const override {
    return std::make_shared<MedianNoise>();
  }
};

dataflow::StepPtr noiseOf(const dataflow::StepPtr& source, double factor,
                          const std::shared_ptr<dataflow::NodeState>& nodeState) {
  const Layout layout{ElementType::DOUBLE, {1, 1, 1}, source->layout.components};
  std::vector<dataflow::StepPtr> boxes(NoiseInBox::boxCount);
  for (int number = 0; dataflow::StepPtr & box : boxes)
    box = dataflow::Step::of(NoiseInBox(number++, factor), {source}, layout, source->context, nodeState);
  return dataflow::Step::of(MedianNoise(), boxes, layout, source->context, nodeState);
}

/// Without `strength`, the components' strengths come from a second input.
struct Denoise final : dataflow::Operation {
  struct Work {
    Buffer scratch;
    bool hasNoticedQuiet = false;
  };

  auto values() const { return std::tie(steps, strength); }
  dataflow::Reach reach() const override {
    const std::int64_t margin = steps ? *steps - 1 : algorithms::PatchSearch::of(axes == 3).reach();
    dataflow::Reach around = dataflow::Reach::around({margin, margin, margin});
    around.leastSize = {2, 2, 2};
    return around;
  }
  Box inputBox(std::size_t index, const Layout& input, const Box& box) const override {
    return index == 0 ? box : input.box();
  }
  std::size_t workBytes(const Layout& output) const override { return steps ? (2 * axes + 1) * output.byteCount() : 0; }
  bool onlyLaunches() const override { return strength.has_value(); }
  void run(const dataflow::Tile& tile) const override {
    algorithms::Strengths strengths{};
    strengths.fill(strength.value_or(0));
    if (!strength) tile.stream.download(strengths.data(), tile.input(1).data, tile.input(1).layout.byteCount());
    if (!strength && strengths == algorithms::Strengths{} && !std::exchange(tile.state<Work>().hasNoticedQuiet, true))
      postNotice(owner, "it has found no noise, and changes nothing; set its strength");
    for (double& one : strengths) one /= quieting;
    if (!steps) return algorithms::nonLocalMeans(tile.stream, tile.input(), tile.output, strengths);
    algorithms::totalVariation(tile.stream, tile.input(), tile.output, strengths, *steps, tile.state<Work>().scratch);
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& stride) const override {
    const auto coarse = std::make_shared<Denoise>(*this);
    coarse->quieting = quietingOf(stride);
    // A coarse grid may have lost an axis, and the margin of an image is the wider.
    if (!steps) coarse->axes = 2;
    return coarse;
  }

  std::optional<int> steps;  ///< Set only for total variation.
  std::optional<double> strength;
  int axes = 0;
  double quieting = 1;
  std::string owner;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaDenoise, SoCudaNode)

SoCudaDenoise::SoCudaDenoise() {
  SO_NODE_CONSTRUCTOR(SoCudaDenoise);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The noisy array");
  SO_CUDA_ADD_FIELD(method, (NON_LOCAL_MEANS), "NON_LOCAL_MEANS keeps textures; TOTAL_VARIATION makes phases flat");
  SO_CUDA_ADD_FIELD(strength, (0), "In the unit of the samples; until it is set, it follows the noise that is found",
                    .range = FieldRange::atLeast(0), .span = FieldInfo::Span::STRENGTHS);
  SO_CUDA_ADD_FIELD(iterations, (20), "The steps of TOTAL_VARIATION", .range = {{1, 100'000}}, .slider = {{1, 200}},
                    .countsWith = "method TOTAL_VARIATION");
  defineEnum(method, {"NON_LOCAL_MEANS", "TOTAL_VARIATION"});
}

void SoCudaDenoise::compute(Evaluation& run) const {
  std::vector inputs{run.describe(input)};
  const dataflow::StepPtr source = inputs[0].step();
  requireReal(input, source->layout);
  Denoise denoise;
  denoise.owner = inventor_cuda::describe(*this);
  denoise.axes = longAxesOf(source->layout.dimensions);
  if (method.getValue() == TOTAL_VARIATION) denoise.steps = iterations.getValue();
  if (isSet(strength) || source->layout.sampleCount() == 0) {
    denoise.strength = asTyped(strength.getValue());
  } else {
    inputs.emplace_back(Memo::of(*this).derive(input, [&](const std::shared_ptr<dataflow::NodeState>& nodeState) {
      // These factors leave about the least error in photographs and scans with white noise added.
      const double factor = !denoise.steps ? 1 : denoise.axes == 3 ? 0.5 : 0.6;
      return noiseOf(source, factor, nodeState);
    }));
  }
  run.apply(denoise, inputs, source->layout.asFiltered());
}

std::vector<double> SoCudaDenoise::getStrengths() {
  Memo& memo = Memo::of(*this);
  std::vector<double> found;
  const bool isThere = memo.use([&] {
    found.assign(memo.step()->layout.components, asTyped(strength.getValue()));
    if (memo.step()->inputs.size() < 2) return;
    const dataflow::StepPtr step = memo.step()->inputs[1];
    step->context->stream().download(found.data(), dataflow::Request().whole(*step)->view().data,
                                     step->layout.byteCount());
  });
  return isThere ? found : std::vector<double>();
}
