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
  const double cutoff = field.getValue();
  if (units.getValue() == SoCudaFftFilter::WORLD) {
    if (cutoff > 0 && std::isfinite(cutoff)) return cutoff;
    throw FieldError(field, concat(cutoff, " is out of range: a cutoff is above 0"));
  }
  if (cutoff > 0 && cutoff <= 1) return cutoff;
  throw FieldError(
      field,
      concat(cutoff, " is out of range: a cutoff is above 0 and at most 1, in cycles per sample (0.5 is Nyquist)",
             "; for hertz or millimetres set units WORLD"));
}

algorithms::FilterResponse readResponse(const SoCudaFftFilter& node) {
  algorithms::FilterResponse response{static_cast<FilterMode>(node.mode.getValue()),
                                      static_cast<FilterProfile>(node.profile.getValue()),
                                      readCutoff(node.cutoff, node.units)};
  if (response.mode == FilterMode::BAND_PASS || response.mode == FilterMode::BAND_STOP) {
    response.highCutoff = readCutoff(node.highCutoff, node.units);
    if (response.highCutoff < response.cutoff) {
      throw FieldError(node.highCutoff,
                       concat(response.highCutoff, " is below the band's lower cutoff, ", response.cutoff));
    }
  }
  if (response.profile == FilterProfile::BUTTERWORTH) {
    response.order = node.order.getValue();
    if (!std::isfinite(response.order) || response.order <= 0) {
      throw FieldError(node.order, concat(response.order, " is out of range: an order is above 0"));
    }
  }
  return response;
}

struct Filter final : dataflow::Operation {
  Filter(const algorithms::FilterResponse& gain, const algorithms::FftAxes& along, algorithms::Boundary edges, const Dimensions& whole)
      : response(gain), axes(along), boundary(edges), size(whole) {}

  auto values() const {
    return std::tie(response.mode, response.profile, response.cutoff, response.highCutoff, response.order, response.spacing, axes, boundary);
  }
  dataflow::Reach reach() const override { return linesAlong(axes, size); }
  std::size_t workBytes(const Layout& output) const override { return algorithms::FftFilter::workBytes(output, axes, boundary, response); }
  /// It asks whether its input has holes.
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override {
    tile.state<algorithms::FftFilter>().run(tile.stream, tile.input(), tile.inputs[0].version, tile.output, axes, boundary, response);
  }

  algorithms::FilterResponse response;
  algorithms::FftAxes axes;
  algorithms::Boundary boundary;
  Dimensions size;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaFftFilter, SoCudaNode)

SoCudaFftFilter::SoCudaFftFilter() {
  SO_NODE_CONSTRUCTOR(SoCudaFftFilter);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(mode, (LOW_PASS));
  SO_NODE_ADD_FIELD(profile, (GAUSSIAN));
  SO_NODE_ADD_FIELD(cutoff, (0.1F));
  SO_NODE_ADD_FIELD(highCutoff, (0.25F));
  SO_NODE_ADD_FIELD(order, (2));
  SO_NODE_ADD_FIELD(axes, (1, 1, 1));
  SO_NODE_ADD_FIELD(boundary, (REFLECT));
  SO_NODE_ADD_FIELD(units, (SAMPLES));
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
  // Only this gain is a product of one for each axis, and holes would be filled in another way.
  if (response.mode != FilterMode::LOW_PASS || response.profile != FilterProfile::GAUSSIAN || !isInteger(source.layout().type)) return;
  stageByAxes(Memo::of(*this).applied(), filter.axes, [&](const algorithms::FftAxes& some) {
    return std::make_shared<Filter>(response, some, filter.boundary, filter.size);
  });
}
