#include "inventor_cuda/dataflow/Loop.h"

#include <algorithm>
#include <set>

#include "algorithms/convert/Convert.h"
#include "interop/DeviceScope.h"
#include "interop/Tally.h"
#include "interop/Watch.h"

namespace inventor_cuda::dataflow {
namespace {

std::array<std::int64_t, 5> hostWorkSoFar() {
  const Counters now = readCounters();
  return {now.bytesToDevice, now.bytesToHost, now.allocations, now.plans, now.compilations};
}

void convertOrCopy(Stream stream, const ConstArrayView& source, const ArrayView& result) {
  source.layout.type == result.layout.type ? stream.copy(result.data, source.data, source.layout.byteCount())
                                           : algorithms::convertScaled(stream, source, result, 1, 0);
}

}  // namespace

void Copy::run(const Tile& tile) const { convertOrCopy(tile.stream, tile.input(), tile.output); }

LoopBody::LoopBody(StepPtr stateStep, StepPtr nextStep) : state(std::move(stateStep)), next(std::move(nextStep)) {
  std::map<Key, bool> isRepeated{{state->key, true}};
  std::set<Key> listed;
  const auto addConstant = [&](const StepPtr& step) {
    if (!isRepeated.at(step->key) && listed.insert(step->key).second) constants.push_back(step);
  };
  const auto visit = [&](const auto& self, const StepPtr& step) -> bool {
    if (const auto known = isRepeated.find(step->key); known != isRepeated.end()) return known->second;
    bool reads = false;
    for (const StepPtr& input : step->inputs) reads |= step->readsState && self(self, input);
    if (reads) {
      std::ranges::for_each(step->inputs, addConstant);
      repeated.push_back(step);
    }
    return isRepeated[step->key] = reads;
  };
  visit(visit, next);
  addConstant(next);
}

void Loop::start(Context& context, const ConstArrayView& array, const Layout& layout) {
  const bool isOwn = state_ && array.data == state_->view().data;
  const std::shared_ptr<Array> old = isOwn || !state_ ? std::exchange(state_, std::make_shared<Array>()) : nullptr;
  try {
    convertOrCopy(context.stream(), array, state_->allocate(context, layout, Key::unique().shortened(), 0));
  } catch (...) {
    state_ = old;
    throw;
  }
  if (!isOwn) stepCount_ = 0;
}

void Loop::take(const std::shared_ptr<const LoopBody>& body) {
  body_ = body;
  values_.clear();
  calls_.clear();
  auto former = std::exchange(slots_, {});
  for (const StepPtr& step : body->repeated) {
    const std::pair key(step->nodeState, step->context.get());
    slots_.insert(former.extract(key));
    Call& call = calls_.emplace_back(step.get(), &slots_[key], std::vector<const Part*>(), &values_[step->key]);
    for (const StepPtr& input : step->inputs) call.inputs.push_back(&values_[input->key]);
  }
}

void Loop::advance(const std::shared_ptr<const LoopBody>& body, const std::vector<Part>& constants,
                   std::int64_t count) {
  if (count == 0) return;
  if (state_->isLent()) start(state_->context(), ConstArrayView(state_->view()), Layout(state_->layout()));
  std::vector<const void*> addresses{isSmall() ? state_->view().data : nullptr};
  for (const Part& constant : constants) addresses.push_back(constant.view.data);
  bool isFresh = body != body_ || addresses != std::exchange(recordedAddresses_, {});
  if (body != body_) take(body);
  for (std::size_t index = 0; index < constants.size(); ++index)
    isFresh |=
        std::exchange(values_[body->constants[index]->key], constants[index]).version != constants[index].version;
  if (isFresh) {
    recording_.reset();
    isUnrecordable_ = false;
    unchangedSteps_ = 0;
  }

  const std::int64_t end = stepCount_ + count;
  const auto step = [&](bool isTimed) {
    launchStep(isTimed);
    ++stepCount_;
  };
  if (isFresh) step(true);
  unchangedSteps_ += count;
  // Recording costs about as much as this many steps.
  constexpr std::int64_t fewestWorthRecording = 8;
  if (!recording_ && !isUnrecordable_ && stepCount_ < end && unchangedSteps_ > fewestWorthRecording) tryToRecord();
  Watch* const watch = Watch::current();
  // Steps that are already queued cannot be stopped, so the queue is kept short.
  const std::int64_t mostQueued = std::max<std::int64_t>((1 << 28) / (state_->layout().elementCount() + (1 << 18)), 1);
  for (std::int64_t queued = 0; stepCount_ < end; ++queued) {
    if (watch && queued % mostQueued == mostQueued - 1) state_->context().stream().synchronize();
    if (watch) watch->setFraction(1 - static_cast<double>(end - stepCount_) / static_cast<double>(count));
    StopCheck().throwIfStopped();
    recording_ ? recording_->replay(state_->context().stream()) : launchStep(false);
    ++stepCount_;
  }
  recordedAddresses_ = std::move(addresses);
}

void Loop::launchStep(bool isTimed) {
  values_[body_->state->key] = {
      {state_->view().data, body_->state->layout}, state_->layout().box(), Key::unique().shortened()};
  for (const auto& [step, slot, inputs, output] : calls_) {
    const DeviceScope scope(step->context->device().cudaIndex);
    Tile tile{step->context->stream(), {}, {}, step->layout.box(), step->layout.dimensions, &slot->workspace};
    for (const Part* input : inputs) tile.inputs.push_back(*input);
    const std::uint64_t version = Key::unique().shortened();
    const auto work = [&, own = step, result = &slot->result, part = output] {
      if (own->operation->holdsResult()) {
        *part = {own->operation->resultFor(tile)->view(), tile.box, version};
        return;
      }
      tile.output = result->allocate(*own->context, own->layout, version, 0);
      own->operation->run(tile);
      *part = {tile.output, tile.box, version};
    };
    if (isTimed) step->nodeState->times.reset();
    blamingStep(*step, [&, own = step] { isTimed ? own->nodeState->times.addToRun(*own->context, work) : work(); });
    if (step->nodeState->isCounted) tally(&Counters::evaluations);
  }
  // A kernel's loop that was stopped has left samples unwritten.
  StopCheck().throwIfStopped();
  commit();
}

void Loop::commit() {
  const ConstArrayView& found = values_.at(body_->next->key).view;
  if (found.data == state_->view().data) return;
  Array* const last = calls_.empty() ? nullptr : &calls_.back().slot->result;
  const bool isAlike = last && last->view().data == found.data && found.layout.type == state_->layout().type &&
                       &last->context() == &state_->context();
  if (!isSmall() && isAlike && last->trade(*state_)) return;
  // A stop would leave a state that is half new.
  const Watch unstoppable([](double /*fraction*/) { return true; });
  convertOrCopy(state_->context().stream(), found, state_->writable());
}

bool Loop::isSmall() const { return !state_->context().isHost() && state_->layout().byteCount() <= 4 << 20; }

void Loop::tryToRecord() {
  isUnrecordable_ = true;
  const auto onlyLaunches = [&](const StepPtr& step) {
    return step->context.get() == &state_->context() && step->operation->onlyLaunches();
  };
  if (!isSmall() || !std::ranges::all_of(body_->repeated, onlyLaunches)) return;
  const auto before = hostWorkSoFar();
  launchStep(false);
  ++stepCount_;
  if (hostWorkSoFar() != before) return;
  try {
    recording_ = state_->context().record([&] { launchStep(false); });
  } catch (const std::exception&) {
    // Nothing has run, and the unrecorded steps that follow will report any error.
    recording_.reset();
  }
  if (hostWorkSoFar() != before) recording_.reset();
}

}  // namespace inventor_cuda::dataflow
