#include <inventor_cuda/SoCudaSeismic.h>

#include "algorithms/seismic/Seismic.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

static_assert(SoCudaSeismic::FREQUENCY == static_cast<int>(algorithms::SeismicAttribute::FREQUENCY));

namespace {

struct TraceAttribute final : dataflow::Operation {
  TraceAttribute(algorithms::SeismicAttribute wanted, int along, double step)
      : attribute(wanted), axis(along), interval(step) {}

  auto values() const { return std::tie(attribute, axis, interval); }
  dataflow::Reach reach() const override { return dataflow::Reach::lines({axis == 0, axis == 1, axis == 2}); }
  std::size_t workBytes(const Layout& output) const override { return 4 * output.byteCount(); }
  void run(const dataflow::Tile& tile) const override {
    algorithms::seismicAttribute(tile.stream, tile.input(), tile.output, attribute, axis, interval,
                                 tile.state<algorithms::SeismicWorkspace>());
  }

  algorithms::SeismicAttribute attribute;
  int axis;
  double interval;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaSeismic, SoCudaNode)

SoCudaSeismic::SoCudaSeismic() {
  SO_NODE_CONSTRUCTOR(SoCudaSeismic);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The traces");
  SO_CUDA_ADD_FIELD(attribute, (ENVELOPE), "What is taken of each trace's analytic signal");
  SO_CUDA_ADD_FIELD(axis, (X), "The axis of time or depth");
  defineEnum(attribute, {"HILBERT", "ENVELOPE", "PHASE", "FREQUENCY"});
  defineEnum(axis, {"X", "Y", "Z"});
}

void SoCudaSeismic::compute(Evaluation& run) const {
  const Operand source = run.describe(input);
  requireReal(input, source.layout());
  const double interval = attribute.getValue() == FREQUENCY ? spacingAlong(axis.getValue(), source.layout(), input) : 1;
  run.apply(TraceAttribute(static_cast<algorithms::SeismicAttribute>(attribute.getValue()), axis.getValue(), interval),
            {source}, source.layout().asFloating());
}
