#include "inventor_cuda/core/Tasks.h"

#include <algorithm>

#include "algorithms/segment/Threshold.h"
#include "interop/Budget.h"
#include "interop/HostContext.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/dataflow/Summaries.h"
#include "inventor_cuda/formats/io/OutputFile.h"
#include "inventor_cuda/formats/zarr/Zarr.h"

namespace inventor_cuda::tasks {
namespace {

using dataflow::Step;

/// The graph as it looks to a process that has computed nothing yet.
dataflow::GraphView freshGraph() {
  return {[](const Step& step) { return std::cref(step); },
          [](const Step& step) { return step.given && step.inputs.empty(); }};
}

void withStepOf(SoCudaNode& node, const std::function<void(const Step&)>& work) {
  Memo& memo = Memo::of(node);
  if (!memo.use([&] { work(*dataflow::StepPtr(memo.step())); })) throw Error(node.getErrorMessage());
}

/// The sample count of the largest array of which a step needs whole lines along the axis.
std::int64_t samplesNeededAlong(int axis, const Step& step) {
  const dataflow::Operation& operation = *step.operation;
  const bool needsLines = operation.reach().margin[axis] >= dataflow::Reach::all || operation.surveysInputs();
  std::int64_t most = needsLines ? step.layout.sampleCount() : 0;
  for (std::size_t index = 0; index < step.inputs.size(); ++index) {
    const Layout& input = step.inputs[index]->layout;
    // A small input may lie wholly within the reach of an interpolation, so it does not count.
    const bool readsAll = !needsLines && input.sampleCount() > 1 << 20 &&
                          operation.inputBox(index, input, {{}, {1, 1, 1}}) == input.box();
    if (needsLines || readsAll) most = std::max(most, input.sampleCount());
  }
  return most;
}

algorithms::LevelSearch searchOf(SoCudaThreshold& threshold, std::array<double, 2> range) {
  ElementType type{};
  withStepOf(threshold, [&](const Step& step) { type = step.inputs.at(0)->layout.type; });
  return {static_cast<algorithms::ThresholdMethod>(threshold.method.getValue()),
          {.count = 2, .min = range[0], .max = range[1]},
          type};
}

SampleRuns samplesOf(const Layout& layout, const void* samples) {
  return {.layout = layout, .whole = samples, .room = Budget::of(*hostContext()).bytes / 4};
}

Layout layoutToSave(SoCudaNode& node) {
  Layout layout;
  withStepOf(node, [&](const Step& step) { layout = step.layout.consistent(); });
  return layout;
}

}  // namespace

std::array<std::string, 3> wholeLinesFor(SoCudaNode& node) {
  std::array<std::string, 3> names;
  withStepOf(node, [&](const Step& result) {
    const dataflow::GraphView graph = freshGraph();
    for (const Step* step : stepsUpTo(graph, result)) {
      for (int axis = 0; axis < 3 && !graph.isReady(*step); ++axis) {
        // Each task can afford to compute a small array whole, such as a filter's weights.
        if (names[axis].empty() && result.layout.dimensions[axis] > 1 &&
            samplesNeededAlong(axis, *step) > result.layout.sampleCount() / 8)
          names[axis] = describe(step->nodeState->owner ? static_cast<Memo*>(step->nodeState->owner)->owner() : node);
      }
    }
  });
  return names;
}

std::vector<std::vector<std::vector<Box>>> boxesRead(SoCudaNode& node, const std::vector<Box>& boxes,
                                                     const std::vector<SoCudaNode*>& sources) {
  std::map<dataflow::Key, std::size_t> numbers;
  for (std::size_t number = 0; number < sources.size(); ++number)
    withStepOf(*sources[number], [&](const Step& step) { numbers[step.key] = number; });
  std::vector<std::vector<std::vector<Box>>> all;
  withStepOf(node, [&](const Step& step) {
    for (const Box& box : boxes) {
      std::vector<std::vector<Box>>& read = all.emplace_back(sources.size());
      const dataflow::Plan plan(freshGraph(), step, box);
      for (const dataflow::Job& job : plan.jobs() | std::views::take(plan.jobs().size() - 1)) {
        if (numbers.contains(job.step->key)) read[numbers[job.step->key]].push_back(job.box);
      }
    }
  });
  return all;
}

std::array<double, 2> finiteRangeOf(SoCudaNode& part) {
  Statistics finite;
  withStepOf(part, [&](const Step& step) { finite = dataflow::boundsOf(step)[0]; });
  return {finite.min, finite.max};
}

std::vector<double> countsForLevel(SoCudaThreshold& threshold, std::array<double, 2> range, SoCudaNode& part) {
  const algorithms::LevelSearch search = searchOf(threshold, range);
  std::vector<double> counts;
  withStepOf(part, [&](const Step& step) {
    const DeviceScope scope(step.context->device().cudaIndex);
    algorithms::LevelSearch::Work work;
    counts = search.count(step.context->stream(), work, [&](const auto& visit) {
      dataflow::Request().forEachPart(
          step, step.layout.box(),
          [&](const dataflow::Part& tile, std::int64_t /*index*/, std::int64_t /*count*/) { visit(tile.view); });
    });
  });
  return counts;
}

double levelFor(SoCudaThreshold& threshold, std::array<double, 2> range, const std::vector<double>& counts) {
  const algorithms::LevelSearch search = searchOf(threshold, range);
  if (std::ssize(counts) != search.bins) throw Error("the counts are those of another range");
  return search.levelFor(counts);
}

struct SharedZarr::Folder : OutputFolder {
  using OutputFolder::OutputFolder;
};

SharedZarr::SharedZarr(const std::string& filename, SoCudaNode& node)
    : layout_(layoutToSave(node)), folder_(std::make_unique<Folder>(filename)) {
  for (const auto& [size, block] : beginZarr(folder_->draft(), layout_)) levels_.push_back({size, block});
  // finish() writes the coarsest level, which is as small as one block and gives the channels their ranges.
  levels_.pop_back();
}

SharedZarr::~SharedZarr() = default;

std::string SharedZarr::draft() const { return std::filesystem::absolute(folder_->draft()); }

void SharedZarr::write(const std::string& draft, SoCudaNode& node, std::size_t level, const Box& box,
                       const void* samples) {
  if (!std::filesystem::is_directory(draft))
    throw Error("this worker does not see the folder \"" + printable(draft) + '"');
  writeZarrBox(draft, samplesOf(layoutToSave(node), samples), level, box);
}

void SharedZarr::finish() {
  finishZarr(folder_->draft(), samplesOf(layout_, nullptr), levels_.size());
  folder_->commit();
}

void SharedZarr::abandon() { folder_.reset(); }

}  // namespace inventor_cuda::tasks
