#include <inventor_cuda/SoCudaHistogram.h>

#include <cmath>
#include <numeric>

#include "algorithms/fill/Fill.h"
#include "algorithms/histogram/Histogram.h"
#include "algorithms/reduce/Reduce.h"
#include "interop/Text.h"
#include "inventor_cuda/compute/FilterFields.h"
#include "inventor_cuda/dataflow/Summaries.h"

using namespace inventor_cuda;

namespace {

struct Histogram final : dataflow::Operation {
  Histogram(const algorithms::BinRange& ends, bool follows) : range(ends), followsEachRun(follows) {}

  auto values() const { return std::tie(range.low, range.high, range.isFromData, followsEachRun); }
  void run(const dataflow::Tile& tile) const override {
    const auto& [source, box, version] = tile.inputs[0];
    const auto rangeNow = [&, &view = source, now = version] {
      return algorithms::rangeOfData(tile.state<algorithms::FiniteSummary>().of(tile.stream, view, now),
                                     view.layout.type);
    };
    algorithms::clear(tile.stream, tile.output);
    algorithms::addToHistogram(tile.stream, source, followsEachRun ? rangeNow() : range, tile.output,
                               tile.state<Buffer>());
  }
  bool folds() const override { return true; }
  void fold(const dataflow::Tile& tile,
            const std::function<void(const dataflow::PartVisitor&)>& forEachPart) const override {
    algorithms::clear(tile.stream, tile.output);
    forEachPart([&](const dataflow::Part& part, std::int64_t /*index*/, std::int64_t /*count*/) {
      algorithms::addToHistogram(tile.stream, part.view, range, tile.output, tile.state<Buffer>());
    });
  }

  algorithms::BinRange range;
  bool followsEachRun;  ///< Whether each run finds the range anew, as in an iteration.
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaHistogram, SoCudaNode)

SoCudaHistogram::SoCudaHistogram() {
  SO_NODE_CONSTRUCTOR(SoCudaHistogram);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to count");
  SO_CUDA_ADD_FIELD(bins, (256), "How many bins there are", .range = {{1, algorithms::maxBins}});
  SO_CUDA_ADD_FIELD(range, (0, 0),
                    "What the bins cover, with both ends; unless the second is greater, the range of the finite data");
}

void SoCudaHistogram::compute(Evaluation& run) const {
  const int count = bins.getValue();
  algorithms::BinRange ends{range.getExact()[0], range.getExact()[1]};
  const bool followsData = ends.low >= ends.high;
  if (!followsData && !std::isfinite(ends.high - ends.low)) throw FieldError(range, "its ends must be finite");
  const Operand source = run.describe(input);
  if (followsData) {
    const Array::Bounds bounds = dataflow::boundsOf(*source.step());
    ends = algorithms::rangeOfData(std::accumulate(bounds.begin(), bounds.end(), Statistics(), dataflow::merged),
                                   source.layout().type);
  }

  Layout layout{ElementType::DOUBLE, {count, 1, 1}};
  const double width = ends.high / count - ends.low / count;
  layout.matrix[0] = {width, 0, 0, ends.low + width / 2};
  run.apply(Histogram(ends, followsData && source.step()->readsState), {source}, layout);
}
