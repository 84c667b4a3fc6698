#include <inventor_cuda/SoCudaHistogram.h>

#include <cmath>

#include "algorithms/histogram/Histogram.h"
#include "algorithms/reduce/FiniteSummary.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaHistogram, SoCudaNode)

SoCudaHistogram::SoCudaHistogram() {
  SO_NODE_CONSTRUCTOR(SoCudaHistogram);
  SO_NODE_ADD_FIELD(input, (nullptr));
  SO_NODE_ADD_FIELD(bins, (256));
  SO_NODE_ADD_FIELD(range, (0, 0));
}

void SoCudaHistogram::compute(Evaluation& run) const {
  const int count = bins.getValue();
  if (count < 1 || count > algorithms::maxBins)
    throw FieldError(bins, concat(count, " is out of range: there are 1 to ", algorithms::maxBins, " bins"));
  algorithms::BinRange ends{range.getExact()[0], range.getExact()[1]};
  const bool followsData = ends.low >= ends.high;
  if (!followsData && !std::isfinite(ends.high - ends.low)) throw FieldError(range, "its ends must be finite");
  const ConstArrayView source = run.input(input);
  if (followsData) {
    auto& summary = run.state<algorithms::FiniteSummary>();
    ends = algorithms::rangeOfData(summary.of(run.stream(), source, run.versionOf(input)), source.layout.type);
  }

  Layout layout{ElementType::DOUBLE, {count, 1, 1}};
  const double width = ends.high / count - ends.low / count;
  layout.matrix[0] = {width, 0, 0, ends.low + width / 2};
  algorithms::histogram(run.stream(), source, ends, run.output(layout), run.state<Buffer>());
}
