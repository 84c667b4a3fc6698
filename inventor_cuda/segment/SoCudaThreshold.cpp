#include <inventor_cuda/SoCudaThreshold.h>

#include <cmath>

#include "algorithms/reduce/Reduce.h"
#include "algorithms/segment/Threshold.h"
#include "inventor_cuda/compute/Formula.h"
#include "inventor_cuda/dataflow/Summaries.h"
#include "inventor_cuda/segment/Labelling.h"

using namespace inventor_cuda;

namespace {

/// Gives one DOUBLE, which is NaN if no sample is finite.
struct FindLevel final : dataflow::Operation {
  FindLevel(algorithms::ThresholdMethod chosen, ElementType samples) : method(chosen), type(samples) {}

  auto values() const { return std::tie(method); }
  bool onlyLaunches() const override { return false; }
  void run(const dataflow::Tile& tile) const override {
    fold(tile, [&](const dataflow::PartVisitor& visit) { visit(tile.inputs[0], 0, 1); });
  }
  bool folds() const override { return true; }
  void fold(const dataflow::Tile& tile,
            const std::function<void(const dataflow::PartVisitor&)>& forEachPart) const override {
    const Stream stream = tile.stream;
    const Statistics finite =
        dataflow::foldSummaries(stream, 1, forEachPart, std::bind_front(algorithms::summarizeFinite, stream))[0];
    double level = finite.count > 0 ? finite.max : NAN;
    if (finite.count > 0 && finite.min < finite.max) {
      const algorithms::LevelSearch search(method, finite, type);
      level = search.levelFor(search.count(stream, tile.state<algorithms::LevelSearch::Work>(), [&](const auto& visit) {
        forEachPart(
            [&](const dataflow::Part& part, std::int64_t /*index*/, std::int64_t /*count*/) { visit(part.view); });
      }));
    }
    stream.upload(tile.output.data, &level, sizeof(level));
  }
  std::shared_ptr<const Operation> coarser(const Dimensions& /*stride*/) const override {
    return std::make_shared<FindLevel>(*this);
  }

  algorithms::ThresholdMethod method;
  ElementType type;
};

/// Without `level`, the level is a second input. Floats are compared with the float nearest to the level, as in NumPy.
Formula comparisonFor(ElementType type, std::optional<double> level, bool isBelow) {
  using algorithms::calculator::Code;
  Formula formula;
  if (level) formula.numbers = {isInteger(type) ? std::floor(*level) : *level};
  formula.program.instructions = {{.code = Code::LOAD},
                                  {.code = level ? Code::NUMBER : Code::LOAD, .index = level ? 0 : 1},
                                  {.code = isBelow ? Code::LESS_EQUAL : Code::GREATER, .arguments = {0, 1, -1}}};
  formula.program.results = {2};
  formula.program.isDouble = realTypeFor(type) == ElementType::DOUBLE;
  return formula;
}

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaThreshold, SoCudaNode)

SoCudaThreshold::SoCudaThreshold() {
  SO_NODE_CONSTRUCTOR(SoCudaThreshold);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array to compare with the level");
  SO_CUDA_ADD_FIELD(method, (OTSU), "How the level is found until it is set, as in scikit-image");
  SO_CUDA_ADD_FIELD(level, (0), "The mask has the samples above it", .range = {{-INFINITY, INFINITY}},
                    .span = FieldInfo::Span::LEVELS);
  SO_CUDA_ADD_FIELD(below, (FALSE), "Takes the samples up to the level instead");
  defineEnum(method, {"OTSU", "TRIANGLE", "LI"});
}

void SoCudaThreshold::compute(Evaluation& run) const {
  Memo& memo = Memo::of(*this);
  std::vector inputs{run.describe(input)};
  const Layout layout = inputs[0].layout();
  requireScalars(input, layout);
  if (!isSet(level)) {
    inputs.emplace_back(memo.derive(input, [&](std::shared_ptr<dataflow::NodeState> nodeState) {
      return dataflow::Step::of(FindLevel(static_cast<algorithms::ThresholdMethod>(method.getValue()), layout.type),
                                {inputs[0].step()}, {ElementType::DOUBLE, {1, 1, 1}}, inputs[0].step()->context,
                                std::move(nodeState));
    }));
  }
  const std::optional<double> given = isSet(level) ? std::optional(level.getExact()[0]) : std::nullopt;
  run.apply(Calculate(comparisonFor(layout.type, given, below.getValue())), inputs,
            labelsLike(layout, ElementType::UINT8));
  fuse(memo.applied());
}

std::optional<double> SoCudaThreshold::getLevel() {
  Memo& memo = Memo::of(*this);
  double found = level.getExact()[0];
  const bool isThere = memo.use([&] {
    if (memo.step()->inputs.size() < 2) return;
    const dataflow::StepPtr step = memo.step()->inputs[1];
    step->context->stream().download(&found, dataflow::Request().whole(*step)->view().data, sizeof(found));
  });
  return isThere ? std::optional(found) : std::nullopt;
}
