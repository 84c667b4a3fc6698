#include "inventor_cuda/segment/RegionTable.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "interop/Text.h"
#include "inventor_cuda/segment/Labelling.h"
#include "inventor_cuda/segment/Survey.h"

namespace inventor_cuda {
namespace {

/// The slabs leave `room` for the sums.
void measureWithin(std::size_t room, const std::vector<dataflow::StepPtr>& inputs, dataflow::NodeState& nodeState,
                   algorithms::RegionSums& sums) {
  const Slabs slabs(inputs[0]->layout.dimensions);
  const bool hasValues = inputs.size() > 1;
  bool owesValues = false;
  const auto pass = [&](bool isSecond) {
    const auto workBytes = [room](const Dimensions& /*size*/) { return room; };
    survey(nodeState, inputs, slabs, workBytes,
           [&](Stream stream, const std::vector<dataflow::Part>& parts, std::int64_t first, std::int64_t count) {
             algorithms::RegionSums::Slab slab{parts[0].view, hasValues ? parts[1].view : ConstArrayView(),
                                               parts[0].box.origin};
             const dataflow::BudgetScope withinBudget;
             slab.shared[slabs.axis] = first > 0 ? 1 : 0;
             owesValues = hasValues && count < slabs.count();
             nodeState.times.addToRun(stream.context(), [&] {
               if (!isSecond) sums.add(stream, slab);
               if (isSecond || (hasValues && !owesValues)) sums.addValues(stream, slab);
             });
           });
  };
  sums.start(inputs[0]->context->stream(), inputs[0]->layout);
  pass(false);
  if (owesValues) pass(true);
}

/// The number of labels is not known in advance. The first try has room for one label per hundred samples, if the
/// budget allows that.
void measure(const std::vector<dataflow::StepPtr>& inputs, dataflow::NodeState& nodeState,
             algorithms::RegionSums& sums) {
  const std::size_t budget = Budget::of(*inputs[0]->context).bytes;
  try {
    return measureWithin(std::min<std::size_t>(3 * inputs[0]->layout.sampleCount(), budget / 5), inputs, nodeState,
                         sums);
  } catch (const dataflow::StepFailure& failure) {
    try {
      std::rethrow_exception(failure.cause);
    } catch (const dataflow::OverBudget&) {
      if (sums.rowCount() == 0) throw failure;
    } catch (...) {
      throw failure;
    }
  }
  sums = {};
  measureWithin(budget / 5 * 3, inputs, nodeState, sums);
}

}  // namespace

std::shared_ptr<const RegionTable> RegionTable::of(const std::vector<dataflow::StepPtr>& inputs,
                                                   dataflow::NodeState& nodeState, algorithms::RegionSums& sums) {
  // Never destroyed, since a scene may outlive the program's statics.
  static auto& held = *new std::map<dataflow::Key, std::weak_ptr<const RegionTable>>;
  std::erase_if(held, [](const auto& entry) { return entry.second.expired(); });
  const dataflow::Key key = dataflow::Key().add(inputs.front()->key, inputs.back()->key, inputs.size());
  if (const auto found = held.find(key); found != held.end()) return found->second.lock();

  measure(inputs, nodeState, sums);
  const auto table = std::make_shared<RegionTable>();
  Description& said = table->layout.description;
  said = {.meaning = Meaning::TABLE, .names = algorithms::regionColumns(inputs.size() > 1)};
  table->layout.type = ElementType::DOUBLE;
  table->layout.dimensions = {std::ssize(said.names), sums.rowCount(), 1};
  Context& context = *inputs[0]->context;
  const dataflow::BudgetScope withinBudget;
  sums.writeTable(context.stream(), {table->memory.reserve(context, table->layout.byteCount()), table->layout});
  // Large sums are freed now, since the cache could not reclaim their memory.
  if (table->layout.byteCount() > Budget::of(context).bytes / 64) sums = {};
  held[key] = table;
  return table;
}

std::vector<double> RegionTable::onHost() const {
  std::vector<double> cells(layout.sampleCount());
  if (!cells.empty()) memory.context()->stream().download(cells.data(), memory.data(), layout.byteCount());
  return cells;
}

std::vector<dataflow::StepPtr> describeRegions(Memo& memo, const SoSFNode& labels, const SoSFNode& values) {
  memo.describe(labels);
  std::vector<dataflow::StepPtr> inputs = describeAlike(memo, {&labels, &values}, {&labels});
  std::erase(inputs, nullptr);
  if (inputs.front()->readsState || inputs.back()->readsState)
    throw Error("it cannot be a part of an iteration's step; give it the iteration's result");
  const Dimensions& size = inputs[0]->layout.dimensions;
  if (std::ranges::max(size) > algorithms::RegionSums::longestSide)
    throw FieldError(labels, fmt::format("its size is {}, and a side may have at most {} samples", toText(size),
                                         algorithms::RegionSums::longestSide));
  inputs[0] = asLabels(memo, labels, inputs[0]);
  return inputs;
}

}  // namespace inventor_cuda
