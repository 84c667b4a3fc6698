#include <inventor_cuda/SoCudaReduce.h>

#include "algorithms/core/Elements.h"
#include "algorithms/reduce/Reduce.h"
#include "inventor_cuda/dataflow/Summaries.h"

using namespace inventor_cuda;

static_assert(SoCudaReduce::STDDEV == static_cast<int>(algorithms::ReduceOperation::STDDEV));
static_assert(SoCudaReduce::Z == static_cast<int>(algorithms::ReduceAxis::Z));

namespace {

using algorithms::ReduceOperation;
using ForEachPart = std::function<void(const dataflow::PartVisitor&)>;

struct Reduce final : dataflow::Operation {
  Reduce(ReduceOperation wanted, algorithms::ReduceAxis along) : operation(wanted), axis(along) {}

  auto values() const { return std::tie(operation, axis); }
  dataflow::Reach reach() const override { return folds() ? dataflow::Reach::whole() : dataflow::Reach::none(); }
  Box inputBox(std::size_t /*index*/, const Layout& input, const Box& box) const override {
    Box lines = box;
    lines.size.at(static_cast<int>(axis) - 1) = input.dimensions.at(static_cast<int>(axis) - 1);
    return lines;
  }
  void run(const dataflow::Tile& tile) const override {
    algorithms::reduce(tile.stream, tile.input(), tile.output, operation, axis, tile.state<Buffer>());
  }

  bool folds() const override { return axis == algorithms::ReduceAxis::ALL; }
  void fold(const dataflow::Tile& tile, const ForEachPart& forEachPart) const override {
    operation == ReduceOperation::MIN || operation == ReduceOperation::MAX ? foldExtremes(tile, forEachPart)
                                                                           : foldMoments(tile, forEachPart);
  }

  void foldExtremes(const dataflow::Tile& tile, const ForEachPart& forEachPart) const {
    const Layout& layout = tile.output.layout;
    Buffer memory;
    std::int64_t length = 0;
    forEachPart([&](const dataflow::Part& part, std::int64_t index, std::int64_t count) {
      length = count;
      auto* const extremes = static_cast<char*>(memory.reserve(tile.stream.context(), count * layout.sampleBytes()));
      algorithms::reduce(tile.stream, part.view, {extremes + index * layout.sampleBytes(), layout}, operation, axis,
                         tile.state<Buffer>());
    });
    algorithms::reduce(tile.stream, {memory.data(), layout.sized({length, 1, 1})}, tile.output, operation, axis,
                       tile.state<Buffer>());
  }

  void foldMoments(const dataflow::Tile& tile, const ForEachPart& forEachPart) const {
    const Layout& layout = tile.output.layout;
    std::vector<char> sample(layout.sampleBytes());
    const auto summarize = std::bind_front(algorithms::summarizeComponents, tile.stream);
    for (int index = 0;
         const Statistics& all : dataflow::foldSummaries(tile.stream, layout.components, forEachPart, summarize)) {
      const algorithms::Complex<double> figure =
          operation == ReduceOperation::SUM    ? algorithms::Complex<double>{all.sum, all.imaginarySum}
          : operation == ReduceOperation::MEAN ? algorithms::Complex<double>{all.mean, all.imaginaryMean}
                                               : algorithms::Complex<double>{all.stddev, 0};
      algorithms::storeAs(layout.type, sample.data(), index++, figure);
    }
    tile.stream.upload(tile.output.data, sample.data(), sample.size());
  }

  ReduceOperation operation;
  algorithms::ReduceAxis axis;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaReduce, SoCudaNode)

SoCudaReduce::SoCudaReduce() {
  SO_NODE_CONSTRUCTOR(SoCudaReduce);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to reduce");
  SO_CUDA_ADD_FIELD(operation, (SUM), "What is taken of the values");
  SO_CUDA_ADD_FIELD(axis, (ALL), "The axis that is reduced to length 1, or all");
  defineEnum(operation, {"SUM", "MIN", "MAX", "MEAN", "STDDEV"});
  defineEnum(axis, {"ALL", "X", "Y", "Z"});
}

void SoCudaReduce::compute(Evaluation& run) const {
  const auto wanted = static_cast<algorithms::ReduceOperation>(operation.getValue());
  const auto along = static_cast<algorithms::ReduceAxis>(axis.getValue());
  const Operand source = run.describe(input);
  const Layout layout = algorithms::reducedLayout(source.layout(), wanted, along);
  if (source.layout().sampleCount() == 0 && layout.sampleCount() > 0 && isInteger(layout.type)) {
    throw FieldError(input, "the array is empty, so it has no minimum or maximum");
  }
  run.apply(Reduce(wanted, along), {source}, layout);
}
