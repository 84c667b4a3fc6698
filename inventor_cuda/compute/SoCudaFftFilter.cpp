#include <fmt/format.h>
#include <inventor_cuda/SoCudaFftFilter.h>

#include <cmath>

#include "algorithms/fft/FftFilter.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;
using algorithms::FilterMode;
using algorithms::FilterProfile;

namespace {

static_assert(SoCudaFftFilter::BAND_STOP == static_cast<int>(FilterMode::BAND_STOP));
static_assert(SoCudaFftFilter::IDEAL == static_cast<int>(FilterProfile::IDEAL));

double readCutoff(const SoSFFloat& field, const SoSFEnum& units) {
  requireInRange(field);
  const double cutoff = field.getValue();
  if (cutoff <= 1 || units.getValue() == SoCudaFftFilter::WORLD) return cutoff;
  throw FieldError(field, fmt::format("{:g} is out of range: a cutoff is above 0 and at most 1, in cycles per sample "
                                      "(0.5 is Nyquist); for hertz or millimetres set units WORLD",
                                      cutoff));
}

algorithms::FilterResponse readResponse(const SoCudaFftFilter& node) {
  algorithms::FilterResponse response{static_cast<FilterMode>(node.mode.getValue()),
                                      static_cast<FilterProfile>(node.profile.getValue()),
                                      readCutoff(node.cutoff, node.units)};
  if (response.mode == FilterMode::BAND_PASS || response.mode == FilterMode::BAND_STOP) {
    response.highCutoff = readCutoff(node.highCutoff, node.units);
    if (response.highCutoff < response.cutoff) {
      throw FieldError(node.highCutoff, fmt::format("{:g} is below the band's lower cutoff, {:g}", response.highCutoff,
                                                    response.cutoff));
    }
  }
  if (response.profile == FilterProfile::BUTTERWORTH) {
    requireInRange(node.order);
    response.order = node.order.getValue();
  }
  return response;
}

struct Filter final : dataflow::Operation {
  Filter(const algorithms::FilterResponse& gain, const algorithms::FftAxes& along, algorithms::Boundary edges,
         const Dimensions& whole)
      : response(gain), axes(along), boundary(edges), size(whole) {}

  auto values() const {
    return std::tie(response.mode, response.profile, response.cutoff, response.highCutoff, response.order,
                    response.spacing, axes, boundary);
  }
  dataflow::Reach reach() const override { return linesAlong(axes, size); }
  std::size_t workBytes(const Layout& output) const override {
    return algorithms::FftFilter::workBytes(output, axes, boundary, response);
  }
  /// run() waits for the device, to learn whether the input has holes.
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override {
    auto& filter = tile.state<algorithms::FftFilter>();
    filter.run(tile.stream, tile.input(), tile.inputs[0].version, tile.output, axes, boundary, response);
    if (!isStage || !filter.hadHoles()) return;
    const Layout whole = tile.output.layout.sized(size);
    throw Error(
        fmt::format("its input has holes, which are filled only in the whole array, and that needs a budget of about "
                    "{}; an SoCudaCalculator can replace them",
                    bytesToText(2 * whole.byteCount() + workBytes(whole))));
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& stride) const override {
    const auto coarse = std::make_shared<Filter>(*this);
    for (int axis = 0; axis < 3; ++axis) {
      coarse->response.spacing[axis] *= static_cast<double>(stride[axis]);
      coarse->size[axis] = algorithms::divideRoundingUp(size[axis], stride[axis]);
    }
    return coarse;
  }

  algorithms::FilterResponse response;
  algorithms::FftAxes axes;
  algorithms::Boundary boundary;
  Dimensions size;
  bool isStage = false;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaFftFilter, SoCudaNode)

SoCudaFftFilter::SoCudaFftFilter() {
  SO_NODE_CONSTRUCTOR(SoCudaFftFilter);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to filter");
  SO_CUDA_ADD_FIELD(mode, (LOW_PASS), "Which frequencies pass");
  SO_CUDA_ADD_FIELD(profile, (GAUSSIAN), "How the gain falls at a cutoff");
  SO_CUDA_ADD_FIELD(cutoff, (0.1F),
                    "In cycles per sample, where 0.5 is the Nyquist frequency and 1 the most, unless units is WORLD",
                    .range = FieldRange::above(0), .slider = {{0.001, 1}}, .span = FieldInfo::Span::FREQUENCIES);
  SO_CUDA_ADD_FIELD(highCutoff, (0.25F), "The upper edge of a band, whose lower edge is the cutoff",
                    .range = FieldRange::above(0), .isCheckedOnUse = true, .slider = {{0.001, 1}},
                    .span = FieldInfo::Span::FREQUENCIES, .countsWith = "mode BAND_PASS BAND_STOP");
  SO_CUDA_ADD_FIELD(order, (2), "The steepness of the BUTTERWORTH profile; it need not be whole",
                    .range = FieldRange::above(0), .isCheckedOnUse = true, .slider = {{1, 10}},
                    .countsWith = "profile BUTTERWORTH");
  SO_CUDA_ADD_FIELD(axes, (1, 1, 1), "1 for each of x, y and z that is filtered along", .range = {{0, 1}});
  SO_CUDA_ADD_FIELD(boundary, (REFLECT),
                    "REFLECT mirrors the edges and WRAP joins them; the other two pad, which costs more");
  SO_CUDA_ADD_FIELD(units, (SAMPLES),
                    "The unit of the cutoffs; WORLD is cycles per unit of the input's matrix, such as hertz");
  defineEnum(mode, {"LOW_PASS", "HIGH_PASS", "BAND_PASS", "BAND_STOP"});
  defineEnum(profile, {"GAUSSIAN", "BUTTERWORTH", "IDEAL"});
  defineBoundaryEnum(*this);
  defineUnitsEnum(units);
}

void SoCudaFftFilter::compute(Evaluation& run) const {
  algorithms::FilterResponse response = readResponse(*this);
  const Operand source = run.describe(input);
  response.spacing = readSpacing(units, source.layout());
  const Filter filter(response, readAxes(axes), readBoundary(boundary), source.layout().dimensions);
  run.apply(filter, {source}, source.layout().asFiltered());
  // Only the Gaussian low pass is separable, and so can be applied axis by axis.
  if (response.mode != FilterMode::LOW_PASS || response.profile != FilterProfile::GAUSSIAN) return;
  stageByAxes(Memo::of(*this).applied(), filter.axes, [&](const algorithms::FftAxes& some) {
    const auto stage = std::make_shared<Filter>(response, some, filter.boundary, filter.size);
    stage->isStage = true;
    return stage;
  });
}
