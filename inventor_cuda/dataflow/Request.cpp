#include "inventor_cuda/dataflow/Request.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "interop/Boxes.h"
#include "interop/DeviceScope.h"
#include "interop/HostContext.h"
#include "interop/Tally.h"
#include "interop/Text.h"
#include "interop/Watch.h"

namespace inventor_cuda::dataflow {
namespace {

std::string messageFor(Context& context, std::size_t neededBytes, std::size_t room) {
  const Budget budget = Budget::of(context);
  return fmt::format("out of memory on {}: {} bytes ({}) are needed and {} ({}) are free{}",
                     context.isHost() ? "the CPU" : context.device().name, neededBytes, bytesToText(neededBytes), room,
                     bytesToText(room), budget.isChosen ? " in the budget of " + bytesToText(budget.bytes) : "");
}

Part partOf(const Array& array) { return {array.view(), array.layout().box(), array.version()}; }

void setProgress(double fraction) {
  if (Watch* watch = Watch::current()) watch->setFraction(fraction);
}

std::int64_t countOfParts(const Dimensions& whole, const Dimensions& size) {
  std::int64_t count = 1;
  for (int axis = 0; axis < 3; ++axis) count *= (whole[axis] + size[axis] - 1) / size[axis];
  return count;
}

}  // namespace

OverBudget::OverBudget(Context& context, std::size_t neededBytes, std::size_t room, const char* remark)
    : Error(messageFor(context, neededBytes, room) + remark, ErrorCode::OUT_OF_MEMORY) {}

BudgetScope::BudgetScope()
    : hook_([cache = Cache::shared()](Context& context, std::size_t bytes) {
        if (!cache->makeRoom(context, bytes) && Budget::of(context).isChosen)
          throw OverBudget(context, bytes, cache->roomOn(context));
      }) {}

/// A pool of buffers for tiles' parts. All buffers on a device have one size, so that any part can reuse any of them.
class Request::Parts {
 public:
  explicit Parts(std::map<int, Plan::Need> needs) : needs_(std::move(needs)) {}

  std::shared_ptr<void> take(Context& context, std::size_t bytes) {
    auto found = std::ranges::find_if(
        all_, [&](const std::shared_ptr<Buffer>& one) { return one.use_count() == 1 && one->context() == &context; });
    const std::shared_ptr<Buffer>& buffer =
        found != all_.end() ? *found : all_.emplace_back(std::make_shared<Buffer>());
    return {buffer, buffer->reserve(context, std::max(bytes, needs_[context.device().cudaIndex].largestPart))};
  }

 private:
  std::map<int, Plan::Need> needs_;
  std::list<std::shared_ptr<Buffer>> all_;
};

/// The results of one plan's jobs. Each is kept for as long as a later job reads it.
struct Request::JobResults {
  std::shared_ptr<void> memoryFor(const Step& step, const Box& box) const {
    const std::size_t bytes = box.sampleCount() * step.layout.sampleBytes();
    if (parts) return parts->take(*step.context, bytes);
    const auto buffer = std::make_shared<Buffer>();
    return {buffer, buffer->reserve(*step.context, bytes)};
  }

  std::vector<Part> inputsOf(const Job& job) {
    std::vector<Part> inputs;
    blamingStep(*job.step, [&] {
      for (const Job::Input& input : job.inputs) inputs.push_back(gather(input));
    });
    return inputs;
  }

  Part gather(const Job::Input& input) {
    const int first = input.pieces[0].job;
    if (input.box == samples[first].box) return samples[first];
    const Step& step = *jobs[first].step;
    const std::size_t bytes = step.layout.sampleBytes();
    void* const copy = input.isCopied ? copies.emplace_back(memoryFor(step, input.box)).get() : nullptr;
    for (const auto& [box, source, job] : input.pieces) {
      Box from = samples[job].box;
      for (int axis = 0; axis < 3; ++axis) from.origin[axis] += box.origin[axis] - source.origin[axis];
      if (copy) copyBox(step.context->stream(), box, bytes, samples[job].view.data, from, copy, input.box);
    }
    const char* const start = static_cast<const char*>(samples[first].view.data);
    const void* const data = copy ? copy : start + offsetIn(samples[first].box, input.pieces[0].source.origin) * bytes;
    return {{data, step.layout.sized(input.box.size)}, input.box, Key::unique().shortened()};
  }

  /// Returns the steps whose memory no later job reads.
  std::vector<const Step*> releaseInputsOf(int number) {
    copies.clear();
    std::vector<const Step*> released;
    for (const Job::Input& input : jobs[number].inputs) {
      for (const Job::Piece& piece : input.pieces) {
        if (jobs[piece.job].lastReader == number && std::exchange(memories[piece.job], nullptr))
          released.push_back(jobs[piece.job].step);
      }
    }
    return released;
  }

  const std::vector<Job>& jobs;
  Parts* parts;  ///< Null unless the plan is that of a tile.
  std::vector<Part> samples = std::vector<Part>(jobs.size());
  std::vector<std::shared_ptr<void>> memories = std::vector<std::shared_ptr<void>>(jobs.size());
  std::vector<std::shared_ptr<void>> copies;  ///< Copied inputs of the running job.
};

Request::Request()
    : graph_{[this](const Step& step) -> const Step& { return chosen(step); },
             [this](const Step& step) { return held_.contains(step.key); }},
      // The planner has found room, so this hook never refuses: a work area may be a little larger than its estimate.
      hook_([this](Context& context, std::size_t bytes) { cache_->makeRoom(context, bytes); }) {}

Request::~Request() {
  held_.clear();
  workspaces_.clear();
  cache_->trim();
  setProgress(-1);
}

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): steps are shared, and never temporaries.
const Step& Request::chosen(const Step& step) {
  if (const auto found = replaced_.find(step.key); found != replaced_.end()) return *found->second;
  if (held_.contains(step.key)) return step;
  if (std::shared_ptr<Array> result = cache_->find(step)) {
    held_.emplace(step.key, std::move(result));
    if (!step.given) found_.push_back(&step);
    return step;
  }
  const auto isThere = [&](const StepPtr& input) {
    return std::ranges::count(step.fused->inputs, input) == 0 && cache_->has(*input);
  };
  // The choice must not change while a plan is made, as it would when the cache gives an input up.
  if (step.fused)
    return *(replaced_[step.key] =
                 std::ranges::any_of(step.inputs, isThere) ? std::make_shared<Step>(step) : step.fused);
  return step;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

bool Request::fits(const Plan& plan) {
  return std::ranges::all_of(plan.needs(false) | std::views::values, [&](const Plan::Need& need) {
    Context& context = *need.context;
    return bytesHeldOn(context) + need.bytes <= Budget::of(context).bytes || need.bytes <= cache_->roomOn(context);
  });
}

void Request::giveUpInputsFor(const Step& step, std::size_t bytes) {
  Context& context = *step.context;
  while (cache_->roomOn(context) < bytes + Budget::of(context).bytes / 8) {
    // A count of 2 means that only the cache and this request hold the result.
    const auto idle = std::ranges::find_if(found_, [&](const Step* one) {
      return held_.contains(one->key) && held_[one->key].use_count() == 2 && one->key != step.key;
    });
    if (idle == found_.end()) return;
    held_.erase((*idle)->key);
    cache_->erase(**idle);
    found_.erase(idle);
    stepsUpTo(graph_, step);
  }
}

void Request::prepare(const Step& step) {
  for (const Step* needed : stepsUpTo(graph_, step)) {
    if (!graph_.isReady(*needed)) blamingStep(*needed, [&] { needed->operation->prepare(); });
  }
}

bool Request::fitsWhole(const Step& step) { return fits(Plan(graph_, step, step.layout.box())); }

void Request::requireRoom(const Step& step, const std::map<int, Plan::Need>& needs, bool isForWhole) {
  blamingStep(step, [&] {
    for (const auto& [device, need] : needs) {
      const Budget budget = Budget::of(*need.context);
      const auto room = [&, &context = *need.context] {
        return cache_->roomOn(context) + (budget.isChosen ? 0 : budget.bytes / 4);
      };
      const std::size_t bytes = budget.isChosen ? need.bytes : need.bytesWithoutWork;
      if (bytes > room()) cache_->giveUpReserves(*need.context);
      if (bytes > room())
        throw OverBudget(*need.context, need.bytes, room(),
                         isForWhole ? "; this node, or one that reads it, needs the whole array at once"
                                    : "; that is with the smallest tiles");
    }
  });
}

std::shared_ptr<Array> Request::whole(const Step& asked) {
  const Step& step = chosen(asked);
  if (held_.contains(step.key)) return held_[step.key];
  if (std::shared_ptr<Array> result = withoutPlan(step)) return result;
  prepare(step);
  if (const Plan plan(graph_, step, step.layout.box()); fits(plan)) return asOneTile(step, plan);
  giveUpInputsFor(step, step.layout.byteCount());
  prepare(step);
  const auto keys = held_ | std::views::keys;
  const std::set<Key> before(keys.begin(), keys.end());
  const std::shared_ptr<Array> result = inParts(step);
  std::erase_if(held_, [&](const auto& entry) { return !before.contains(entry.first); });
  return held_[step.key] = result;
}

std::shared_ptr<Array> Request::withoutPlan(const Step& step) {
  constexpr std::size_t smallBytes = 4 << 20;
  const std::size_t bytes = step.layout.byteCount();
  const Operation& operation = *step.operation;
  if (bytes > smallBytes || bytes == 0 || !supplied_.empty() || operation.holdsResult() || !Cache::keepsIntermediates)
    return nullptr;
  Tile tile{step.context->stream(), {}, {}, step.layout.box(), step.layout.dimensions, nullptr};
  for (const StepPtr& input : step.inputs) {
    const auto found = held_.find(chosen(*input).key);
    const Box all = input->layout.box();
    if (found == held_.end() || all.size != tile.box.size) return nullptr;
    if (!operation.reach().isWhole() && operation.inputBox(tile.inputs.size(), input->layout, all) != all)
      return nullptr;
    tile.inputs.push_back(partOf(*found->second));
  }
  blamingStep(step, [&] { operation.prepare(); });
  if (bytesHeldOn(*step.context) + bytes + operation.workBytes(step.layout) > Budget::of(*step.context).bytes)
    return nullptr;

  std::shared_ptr<Array> result;
  blamingStep(step, [&] { result = cache_->allocate(step); });
  tile.output = result->writable();
  run(step, [&](Workspace& workspace) {
    tile.workspace = &workspace;
    operation.run(tile);
  });
  workspaces_.erase(step.nodeState.get());
  cache_->insert(step, result);
  return held_[step.key] = result;
}

std::shared_ptr<Array> Request::asOneTile(const Step& step, const Plan& plan) {
  execute(plan, nullptr, {});
  return held_.at(step.key);
}

std::shared_ptr<Array> Request::inParts(const Step& step) {
  const Box all = step.layout.box();
  const std::size_t bytes = step.layout.byteCount();
  const bool isCut = !step.operation->reach().isWhole() && all.sampleCount() > 0;
  const std::size_t work = isCut || step.operation->folds() ? 0 : step.operation->workBytes(step.layout);
  // The earliest step of this size gets the blame, since its fields could change the size.
  const Step* first = &step;
  const std::vector<const Step*> steps = stepsUpTo(graph_, step);
  for (const Step* other : steps | std::views::reverse) {
    if (!graph_.isReady(*other) && other->layout.byteCount() == bytes && other->context == step.context) first = other;
  }
  const bool needsInputs = !isCut && !step.staged && !step.operation->folds();
  if (!needsInputs || step.inputs.empty()) requireRoom(*first, {{0, {step.context.get(), bytes, bytes}}}, true);
  if (!isCut && useStages(step)) return whole(*step.staged);
  if (needsInputs) {
    std::size_t inputBytes = 0;
    for (const StepPtr& input : step.inputs)
      inputBytes += graph_.isReady(chosen(*input)) ? 0 : input->layout.byteCount();
    requireRoom(step, {{0, {step.context.get(), bytes + inputBytes + work, bytes + inputBytes}}}, true);
    for (const StepPtr& input : step.inputs) whole(*input);
    prepare(step);
    return asOneTile(step, Plan(graph_, step, all));
  }

  std::shared_ptr<Array> result;
  blamingStep(step, [&] { result = cache_->allocate(step); });
  const ArrayView output = result->writable();
  if (isCut) {
    copyBoxTo(output.data, step, all);
  } else {
    const Step& input = *step.inputs[0];
    run(step, [&](Workspace& workspace) {
      step.operation->fold({step.context->stream(), {}, output, all, all.size, &workspace},
                           [&](const PartVisitor& visit) { forEachPart(input, input.layout.box(), visit); });
    });
  }
  cache_->insert(step, result);
  return result;
}

bool Request::useStages(const Step& step) {
  if (!step.staged) return false;
  replaced_[step.key] = step.staged;
  prepare(step);
  return true;
}

bool Request::stageWidest(const Step& step) {
  const auto marginOf = [&](const Step* one) {
    const std::int64_t margin =
        one->staged && !graph_.isReady(*one) ? std::ranges::max(one->operation->reach().margin) : 0;
    return margin < Reach::all ? margin : 0;
  };
  const Step* const widest = std::ranges::max(stepsUpTo(graph_, step), {}, marginOf);
  return marginOf(widest) > 0 && useStages(*widest);
}

void Request::prepareTiles(const Step& step, const Box& box) {
  for (bool hasChanged = true; hasChanged;) {
    hasChanged = false;
    const Plan smallest(graph_, step, {box.origin, {1, 1, 1}});
    for (const Job& job : smallest.jobs() | std::views::reverse | std::views::drop(1)) {
      const Step& own = *job.step;
      if (job.isReady) continue;
      if (own.isSpilled && own.key != step.key) {
        spill(own);
      } else if ((job.box == own.layout.box() && own.key != chosen(step).key) || own.operation->reach().isWhole()) {
        if (fitsWhole(own) || !useStages(own)) whole(own);
      } else if (job.box != own.layout.box() || !own.staged || fitsWhole(own) || !useStages(own)) {
        continue;
      }
      hasChanged = true;
      break;
    }
  }
}

void Request::spill(const Step& step) {
  std::shared_ptr<Spill> file;
  blamingStep(step, [&] { file = std::make_shared<Spill>(step.layout); });
  forEachPart(step, step.layout.box(), [&](const Part& part, std::int64_t /*index*/, std::int64_t /*count*/) {
    blamingStep(step, [&] { file->write(step.context->stream(), part); });
  });
  const auto nodeState = std::make_shared<NodeState>(step.nodeState->owner, false);
  replaced_[step.key] = Step::of(file, Key::unique(), {}, step.layout, step.context, nodeState);
  // Only this stage has read the file of the stage before it, so that file can go.
  for (const StepPtr& input : step.inputs) {
    if (input->isSpilled && input->nodeState == step.nodeState) replaced_.erase(input->key);
  }
}

void Request::expectAllBoxesOf(const Step& step) {
  if (replaced_.contains(step.key) && replaced_[step.key]->inputs.empty()) return;
  const auto isWhole = [](const Step& one) { return one.operation->reach().isWhole(); };
  const GraphView graph{
      [&](const Step& one) { return std::cref(one.staged && isWhole(one) && !isThere(one) ? *one.staged : one); },
      [&](const Step& one) { return isThere(one) || one.isSpilled || isWhole(one); }};
  const auto isWide = [&](const Step* one) {
    constexpr std::int64_t widestMargin = 64;
    return !graph.isReady(*one) && std::ranges::max(one->operation->reach().margin) > widestMargin;
  };
  if (std::ranges::any_of(stepsUpTo(graph, step), isWide)) spill(step);
}

void Request::forEachPart(const Step& step, const Box& box, const PartVisitor& visit, bool isInOrder) {
  const auto visitOnly = [&](const Part& part) { visit(part, 0, 1); };
  if (box == step.layout.box() && (box.sampleCount() == 0 || fitsWhole(step))) return visitOnly(partOf(*whole(step)));

  giveUpInputsFor(step, 0);
  prepare(step);
  prepareTiles(step, box);
  const auto choose = [&](bool keepsOrder) {
    // Larger tiles gain nothing, and would leave nothing to read while the device computes.
    constexpr std::size_t enough = std::size_t{4} << 30;
    // A little room is left, since the visitor may take memory too.
    const Tiling tiling = Tiling::choose(graph_, step, box, keepsOrder, [&](Context& context) {
      return std::min(cache_->roomOn(context) / 32 * 31, enough);
    });
    return tiling.fits() ? tiling
                         : Tiling::choose(graph_, step, box, keepsOrder, std::bind_front(&Cache::roomOn, cache_));
  };
  Tiling tiling = choose(isInOrder);
  if (!tiling.fits() && cache_->giveUpReserves(*step.context)) tiling = choose(isInOrder);
  constexpr double repetitionWorthAFile = 3;
  const bool isLarge = 2 * box.sampleCount() > step.layout.sampleCount();
  const auto isGood = [&](const Tiling& one) {
    return one.fits() && (!isLarge || one.repetition <= repetitionWorthAFile);
  };
  while (!isGood(tiling)) {
    const Tiling any = isInOrder ? choose(false) : tiling;
    if (!isGood(any) && stageWidest(step)) {
      prepareTiles(step, box);
      tiling = choose(isInOrder);
      continue;
    }
    if (box == step.layout.box() && any.fits() && (!tiling.fits() || 2 * any.repetition < tiling.repetition)) {
      spill(step);
      tiling = choose(true);
    }
    break;
  }
  if (!tiling.fits()) requireRoom(step, tiling.needs, false);
  // A result that was there at the start may have been given up since.
  prepare(step);
  visitTiles(step, box, tiling, visit);
}

void Request::visitTiles(const Step& step, const Box& box, const Tiling& tiling, const PartVisitor& visit) {
  Parts parts(tiling.needs);
  const std::int64_t count = countOfParts(box.size, tiling.size);
  std::int64_t index = 0;
  // A work area left by a larger tile would not shrink, and the plan has counted its memory as free.
  const Plan first(graph_, step, {box.origin, tiling.size});
  for (const Job& job : first.jobs() | std::views::take(first.jobs().size() - 1)) {
    NodeState& nodeState = *job.step->nodeState;
    if (count > 1 && !job.isReady && nodeState.users == 0 &&
        nodeState.workspaceBytes > job.step->operation->workBytes(job.step->layout.sized(job.box.size)) + (1 << 16))
      cache_->release(nodeState);
  }
  const std::array ends{step.context->makeEvent(false), step.context->makeEvent(false)};
  inventor_cuda::forEachPart(box, tiling.size, [&](const Box& tile) {
    if (count > 1) setProgress(static_cast<double>(index) / static_cast<double>(count));
    // The host reads one tile while the device computes the one before. If the host ran further ahead, a stop would
    // come too late.
    if (index > 1) ends[index % 2]->makeWait(hostContext()->stream());
    execute(Plan(graph_, step, tile), &parts, [&](const Part& part) { visit(part, index, count); });
    ends[index++ % 2]->record(step.context->stream());
  });
  // The next stage may need the workspaces' memory.
  for (const Step* used : stepsUpTo(graph_, step)) workspaces_.erase(used->nodeState.get());
}

void Request::copyBoxTo(void* memory, const Step& step, const Box& box) {
  forEachPart(step, box, [&](const Part& part, std::int64_t /*index*/, std::int64_t /*count*/) {
    copyBox(step.context->stream(), part.box, step.layout.sampleBytes(), part.view.data, part.box, memory, box);
  });
}

void Request::forEachRunOnHost(const Step& step, const Box& box, const std::function<void(const Part&)>& visit) {
  Download download;
  forEachPart(
      step, box,
      [&](const Part& part, std::int64_t /*index*/, std::int64_t /*count*/) {
        download.forEachRun(step.context->stream(), part, visit);
      },
      true);
}

std::vector<Request::FileBox> Request::fileBoxesFor(const Step& step, const Box& box) {
  std::vector<FileBox> boxes;
  const Plan plan(graph_, step, box);
  for (const Job& job : plan.jobs() | std::views::take(plan.jobs().size() - 1)) {
    if (auto reader = std::dynamic_pointer_cast<const Reader>(job.step->operation); reader && !job.isReady)
      boxes.push_back({std::move(reader), job.box, job.box.sampleCount() * job.step->layout.sampleBytes()});
  }
  return boxes;
}

void Request::run(const Step& step, const std::function<void(Workspace&)>& work) {
  StopCheck().throwIfStopped();
  const DeviceScope scope(step.context->device().cudaIndex);
  const auto [use, isFirst] = workspaces_.try_emplace(step.nodeState.get(), *cache_, step);
  if (isFirst) step.nodeState->times.reset();
  blamingStep(step, [&, &own = use->second] {
    own.measure([&] {
      step.nodeState->times.addToRun(*step.context, [&] { work(step.nodeState->workspace); });
      // A kernel's loop that was stopped has left samples unwritten.
      StopCheck().throwIfStopped();
    });
  });
  step.nodeState->hasRun = true;
  if (isFirst && step.nodeState->isCounted) tally(&Counters::evaluations);
}

void Request::execute(const Plan& plan, Parts* parts, const std::function<void(const Part&)>& visit) {
  const std::vector<Job>& jobs = plan.jobs();
  JobResults results{jobs, parts};
  for (int number = 0; number + 1 < std::ssize(jobs); ++number) {
    const Job& job = jobs[number];
    const Step& step = *job.step;
    if (job.isReady) {
      results.samples[number] = partOf(*held_.at(step.key));
      continue;
    }
    std::shared_ptr<Array> array = runJob(number, results);
    if (!visit && step.key == jobs.back().step->key) held_[step.key] = array;
    if (array) cache_->insert(step, std::move(array));
    if (!parts) workspaces_.erase(step.nodeState.get());
    for (const Step* read : results.releaseInputsOf(number)) {
      if (!Cache::keepsIntermediates && !parts) cache_->recycle(*read);
    }
  }
  if (visit) visit(results.inputsOf(jobs.back())[0]);
}

std::shared_ptr<Array> Request::runJob(int number, JobResults& results) {
  const Job& job = results.jobs[number];
  const Step& step = *job.step;
  std::shared_ptr<void>& memory = results.memories[number];
  Tile tile{step.context->stream(), results.inputsOf(job), {}, job.box, step.layout.dimensions, nullptr};
  const bool isKept = !results.parts && job.box == step.layout.box();
  std::shared_ptr<Array> array;
  blamingStep(step, [&] {
    if (step.operation->holdsResult()) return;
    if (isKept) array = cache_->allocate(step);
    memory = isKept ? array : results.memoryFor(step, job.box);
    tile.output = isKept ? array->writable() : ArrayView{memory.get(), step.layout.sized(job.box.size)};
  });
  run(step, [&](Workspace& workspace) {
    tile.workspace = &workspace;
    for (const auto& [reader, box, bytes, host] : supplied_) {
      if (reader == step.operation && box == job.box) return tile.stream.upload(tile.output.data, host, bytes);
    }
    if (!step.operation->holdsResult()) return step.operation->run(tile);
    memory = array = step.operation->resultFor(tile);
    array->relabel(step.layout, step.key.shortened());
  });
  results.samples[number] = array ? partOf(*array) : Part{tile.output, job.box, Key::unique().shortened()};
  return array;
}

}  // namespace inventor_cuda::dataflow
