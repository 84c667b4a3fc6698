#include <inventor_cuda/SoCudaRegionMap.h>

#include <algorithm>
#include <cmath>

#include "algorithms/calculator/Calculator.h"
#include "algorithms/segment/Labels.h"
#include "inventor_cuda/compute/Formula.h"
#include "inventor_cuda/segment/Labelling.h"
#include "inventor_cuda/segment/RegionTable.h"

using namespace inventor_cuda;

namespace {

using algorithms::calculator::Program;

/// Whether the program always gives a region's label, which is the first column, or 0.
bool givesLabelOrZero(const Program& program) {
  using algorithms::calculator::Code;
  const auto& steps = program.instructions;
  const auto isZero = [&](int step) { return steps[step].code == Code::CONSTANT && constantOf(steps[step]) == 0; };
  const auto isTruth = [&](int step) {
    return steps[step].code == Code::NOT || (steps[step].code >= Code::LESS && steps[step].code <= Code::OR);
  };
  std::vector<bool> does;
  for (const auto& step : steps) {
    const auto [p, q, r] = step.arguments;
    does.push_back(isZero(static_cast<int>(does.size())) || (step.code == Code::LOAD && (p < 0 || isZero(p))) ||
                   (step.code == Code::SELECT && does[q] && does[r]) ||
                   (step.code == Code::MULTIPLY && ((does[p] && isTruth(q)) || (does[q] && isTruth(p)))));
  }
  return does[program.results[0]];
}

bool readsValues(const Program& program) {
  const auto first = static_cast<double>(algorithms::regionColumns(false).size());
  return std::ranges::any_of(program.instructions, [&](const auto& step) {
    return step.code == algorithms::calculator::Code::LOAD && step.arguments[0] >= 0 &&
           constantOf(program.instructions[step.arguments[0]]) >= first;
  });
}

/// What lasts while the expression changes.
struct Measured {
  algorithms::RegionSums sums;
  std::shared_ptr<const RegionTable> table;
};

struct MapRegions final : dataflow::Operation {
  struct Uploaded {
    Buffer words;
    dataflow::Key identity;
  };

  auto values() const { return Calculate({program}).values().add(inputs.back()->key, inputs.size()); }
  dataflow::Reach reach() const override { return dataflow::Reach::none(); }

  bool surveysInputs() const override { return true; }
  void prepare() const override {
    if (words) return;
    measured->table = RegionTable::of(inputs, *nodeState, measured->sums);
    const std::vector<double> cells = measured->table->onHost();
    const auto [columns, rows, one] = measured->table->layout.dimensions;
    std::vector<double> results(rows);
    if (rows > 0) {
      algorithms::calculator::calculateOnHost({.program = program,
                                               .inputs = {{{cells.data(), measured->table->layout}}},
                                               .result = {results.data(), {ElementType::DOUBLE, {1, rows, 1}}}});
    }
    std::vector<std::uint32_t> both(2 * rows);
    for (std::int64_t row = 0; row < rows; ++row) {
      both[row] = static_cast<std::uint32_t>(cells[row * columns]);
      both[rows + row] = givesLabels ? static_cast<std::uint32_t>(results[row]) : wordOf(results[row]);
    }
    words = std::make_shared<std::vector<std::uint32_t>>(std::move(both));
  }

  void run(const dataflow::Tile& tile) const override {
    auto& uploaded = tile.state<Uploaded>();
    const auto rows = static_cast<std::uint32_t>(words->size() / 2);
    auto* const onDevice = uploaded.words.reserveFor<std::uint32_t>(tile.stream.context(), std::ssize(*words));
    if (std::exchange(uploaded.identity, identity) != identity && rows > 0)
      tile.stream.upload(onDevice, words->data(), std::span(*words).size_bytes());
    algorithms::lookUpLabels(tile.stream, tile.input(),
                             {onDevice, onDevice + rows, rows, givesLabels ? 0 : wordOf(NAN)}, tile.output);
  }

  static std::uint32_t wordOf(double number) { return std::bit_cast<std::uint32_t>(static_cast<float>(number)); }

  Program program;
  bool givesLabels = false;
  std::vector<dataflow::StepPtr> inputs;
  std::shared_ptr<dataflow::NodeState> nodeState;
  std::shared_ptr<Measured> measured;
  dataflow::Key identity = dataflow::Key::unique();
  /// The labels that occur, and then what each stands for.
  mutable std::shared_ptr<std::vector<std::uint32_t>> words;
};

}  // namespace

SO_CUDA_NODE_SOURCE(SoCudaRegionMap, SoCudaNode)

SoCudaRegionMap::SoCudaRegionMap() {
  SO_NODE_CONSTRUCTOR(SoCudaRegionMap);
  SO_CUDA_ADD_FIELD(labels, (nullptr), "Whole numbers, where 0 is the background");
  SO_CUDA_ADD_FIELD(values, (nullptr), "If there, the expression also has sum, mean, minimum, maximum and stddev");
  SO_CUDA_ADD_FIELD(expression, ("volume"),
                    "Of the columns of SoCudaRegions: sphericity colours, and volume > 50 ? label : 0 selects");
}

void SoCudaRegionMap::compute(Evaluation& run) const {
  Memo& memo = Memo::of(*this);
  MapRegions map;
  map.inputs = describeRegions(memo, labels, values);
  map.program = blaming(expression, [&] {
    return algorithms::calculator::parse({expression.getValue().getString()}, {{{{ElementType::DOUBLE}}}},
                                         algorithms::regionColumns(true));
  });
  if (map.program.isComplex) throw FieldError(expression, "its result must be real");
  if (map.inputs.size() == 1 && readsValues(map.program))
    throw FieldError(values, "the field is empty, and the expression uses their statistics");
  map.givesLabels = givesLabelOrZero(map.program);
  map.nodeState = memo.nodeState();
  auto& measured = run.state<std::shared_ptr<Measured>>();
  map.measured = measured = measured ? measured : std::make_shared<Measured>();

  const Operand source(map.inputs[0]);
  Layout layout = labelsLike(source.layout(), map.givesLabels ? ElementType::UINT32 : ElementType::FLOAT);
  if (!map.givesLabels) layout.description.meaning = Meaning::VALUES;
  layout.description.isOfRegions = !map.givesLabels;
  run.apply(std::move(map), {source}, layout);
}
