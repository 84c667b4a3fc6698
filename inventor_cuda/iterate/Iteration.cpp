#include "inventor_cuda/iterate/Iteration.h"

#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaFftFilter.h>
#include <inventor_cuda/SoCudaKernel.h>

#include <algorithm>

#include "algorithms/convert/Convert.h"
#include "interop/Tally.h"
#include "interop/Text.h"
#include "inventor_cuda/core/Reports.h"

namespace inventor_cuda {
namespace {

std::vector<SoCudaNode*> watchedIn(const StepNodes& nodes) {
  std::vector<SoCudaNode*> watched = nodes.repeated;
  watched.insert(watched.end(), nodes.inner.begin(), nodes.inner.end());
  return watched;
}

std::array<SbUniqueId, 2> idsOf(const SoCudaIterate& owner) {
  const auto idOf = [](const SoSFNode& field) { return field.getValue() ? field.getValue()->getNodeId() : 0; };
  return {idOf(owner.state), idOf(owner.next)};
}

std::vector<std::uint64_t> versionsOf(const std::vector<SoCudaNode*>& nodes) {
  std::vector<std::uint64_t> versions(nodes.size());
  std::ranges::transform(nodes, versions.begin(),
                         [](const SoCudaNode* node) { return Evaluator::of(*node).version(); });
  return versions;
}

/// An application's node may do work on the host that a replay would leave out, and so do an iteration
/// and the FFT filter, which asks whether its input has holes.
bool onlyLaunches(const SoCudaNode* node) {
  static const std::vector<SoCuda::ClassInfo> ours = SoCuda::getClasses();
  return std::ranges::count(ours, node->getTypeId(), &SoCuda::ClassInfo::type) > 0 &&
         !dynamic_cast<const SoCudaIterate*>(node) && !dynamic_cast<const SoCudaFftFilter*>(node);
}

/// The type of an array that holds what a step gives. A floating one stays, and takes a complex step's real part.
ElementType typeToHold(ElementType state, ElementType next) {
  if (!isInteger(state) || next == state) return state;
  const ElementType real = realTypeFor(state) == ElementType::DOUBLE ? ElementType::DOUBLE : realTypeFor(next);
  if (!isInteger(next)) return real;
  const auto holds = [](ElementType wide, ElementType narrow) {
    const auto isSigned = [](ElementType type) { return static_cast<int>(type) % 2 == 1; };
    return sizeOf(wide) > sizeOf(narrow) && (isSigned(wide) || !isSigned(narrow));
  };
  return holds(state, next) ? state : holds(next, state) ? next : real;
}

std::array<std::int64_t, 5> hostWorkSoFar() {
  const Counters now = readCounters();
  return {now.bytesToDevice, now.bytesToHost, now.allocations, now.plans, now.compilations};
}

}  // namespace

/// While it lives the state can be read. Failures inside are the iteration's to report.
class Iteration::Binding {
 public:
  explicit Binding(Iteration& iteration) : iteration_(&iteration) {
    const Iteration*& bound = iteration.nodes_.state->iteration_;
    if (bound)
      throw FieldError(*iteration.nodes_.field,
                       concat(describe(*iteration.nodes_.state), " is the state of an iteration around this one too"));
    bound = &iteration;
  }
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;
  ~Binding() {
    iteration_->nodes_.state->iteration_ = nullptr;
    for (const SoCudaNode* node : iteration_->nodes_.repeated) Evaluator::of(*node).park();
  }

 private:
  Iteration* iteration_;
  Evaluator::Speculation speculation_;
};

bool Iteration::differsFrom(const SoCudaIterate& owner) const {
  const bool isUntouched = nodes_.next && idsOf(owner) == takenIds_;
  if (!isUntouched && StepNodes(owner) != nodes_) return true;
  const Evaluator::Speculation speculation;
  for (const SoCudaNode* constant : nodes_.constants) Evaluator::of(*constant).update();
  if (versionsOf(nodes_.constants) != constantVersions_) return true;
  const auto isAsItWas = [](const SoCudaNode* node, const Snapshot& snapshot) {
    return snapshot.fields.matches(*node) && snapshot.invalidations == Evaluator::of(*node).invalidations();
  };
  return !isUntouched && !std::ranges::equal(watchedIn(nodes_), snapshots_, isAsItWas);
}

bool Iteration::take(const SoCudaIterate& owner) {
  const bool differs = differsFrom(owner);
  if (differs) nodes_ = StepNodes(owner);
  takenIds_ = idsOf(owner);
  if (!differs) return false;
  const Evaluator::Speculation speculation;
  for (const SoCudaNode* constant : nodes_.constants) Evaluator::of(*constant).update();
  constantVersions_ = versionsOf(nodes_.constants);
  const std::vector<SoCudaNode*> watched = watchedIn(nodes_);
  snapshots_.resize(watched.size());
  for (std::size_t index = 0; index < watched.size(); ++index) {
    snapshots_[index].fields.capture(*watched[index]);
    snapshots_[index].invalidations = Evaluator::of(*watched[index]).invalidations();
  }
  versionsLeft_.clear();
  needsIntegers_ = false;
  return true;
}

void Iteration::start(Context& context, const ConstArrayView& initial) {
  if (&context != memory_.context() || initial.layout != layout_ || memory_.isLent()) {
    versionsLeft_.clear();
    memory_.release();
  }
  layout_ = initial.layout;
  stepCount_ = 0;
  context.stream().copy(memory_.reserve(context, layout_.byteCount()), initial.data, layout_.byteCount());
}

void Iteration::leaveLentMemory() {
  Buffer own;
  context().stream().copy(own.reserve(context(), layout_.byteCount()), memory_.data(), layout_.byteCount());
  memory_ = std::move(own);
  versionsLeft_.clear();
}

void Iteration::advance(std::int64_t count) {
  if (count > 0 && memory_.isLent()) leaveLentMemory();
  // Somebody else may have run the nodes, and so have moved their memory.
  const bool isFresh = versionsOf(nodes_.repeated) != std::exchange(versionsLeft_, {});
  if (isFresh) {
    recording_.reset();
    isUnrecordable_ = false;
    unchangedSteps_ = 0;
  }
  const Binding binding(*this);
  if (isFresh && count == 0) evaluate(true);
  const std::int64_t end = stepCount_ + count;
  if (isFresh && count > 0) step(true);
  unchangedSteps_ += count;
  // Recording costs about as much as this many steps.
  constexpr std::int64_t fewestWorthRecording = 8;
  if (!recording_ && stepCount_ < end && unchangedSteps_ > fewestWorthRecording && canBeRecorded()) tryToRecord();
  for (; recording_ && stepCount_ < end; ++stepCount_) recording_->replay(context().stream());
  while (stepCount_ < end) step(false);
  versionsLeft_ = versionsOf(nodes_.repeated);
}

void Iteration::evaluate(bool inFull) {
  for (const SoCudaNode* node : nodes_.repeated) {
    Evaluator& evaluator = Evaluator::of(*node);
    if (inFull) evaluator.park();
    inFull ? static_cast<void>(evaluator.update()) : evaluator.runAgain();
  }
  Evaluator& last = Evaluator::of(*nodes_.next);
  if (last.hasFailed()) throw DriftingError(*nodes_.field, last.error());
  const Layout& found = last.result().layout();
  if (found.dimensions == layout_.dimensions && found.components == layout_.components) {
    if (const ElementType type = typeToHold(layout_.type, found.type); type != layout_.type && !needsIntegers_)
      widenTo(type);
    return;
  }
  const auto shapeOf = [](const Layout& layout) {
    return concat(toText(layout.dimensions), " with ", layout.components,
                  layout.components == 1 ? " component" : " components");
  };
  throw FieldError(*nodes_.field, concat(describe(*nodes_.next), " is ", shapeOf(found),
                                         ", and must be as initial is: ", shapeOf(layout_)));
}

void Iteration::widenTo(ElementType type) {
  // A kernel has 32-bit integers as `int`, whose operators do other things than a double's.
  const auto isKernel = [](const SoCudaNode* node) { return dynamic_cast<const SoCudaKernel*>(node) != nullptr; };
  needsIntegers_ = sizeOf(layout_.type) == 4 && std::ranges::any_of(nodes_.repeated, isKernel);
  if (needsIntegers_) return;

  Layout layout = isInteger(type) ? layout_.as(type) : layout_.asFloating().as(type);
  Buffer memory;
  algorithms::convertScaled(context().stream(), state(), {memory.reserve(context(), layout.byteCount()), layout}, 1, 0);
  const auto swapStates = [&] {
    std::swap(memory_, memory);
    std::swap(layout_, layout);
  };
  swapStates();
  try {
    evaluate(true);
  } catch (const DriftingError&) {
    // The step takes integers alone, as through a pointer to them.
    needsIntegers_ = true;
    swapStates();
    evaluate(true);
  }
}

void Iteration::commit() {
  Array& result = Evaluator::of(*nodes_.next).result();
  ConstArrayView found = result.view();
  Context& own = context();
  if (found.data == memory_.data()) return;
  if (&result.context() != &own) {
    transfer(own, foreign_.reserve(own, found.layout.byteCount()), result.context(), found.data,
             found.layout.byteCount());
    found.data = foreign_.data();
  }
  if (found.layout.type != layout_.type)
    return algorithms::convertScaled(own.stream(), found, {memory_.data(), layout_}, 1, 0);
  const bool isRepeated = nodes_.repeated.back() == nodes_.next;
  if (!isSmall() && isRepeated && found.data == result.view().data && result.trade(memory_)) return;
  own.stream().copy(memory_.data(), found.data, layout_.byteCount());
}

void Iteration::step(bool inFull) {
  evaluate(inFull);
  commit();
  ++stepCount_;
}

bool Iteration::isSmall() const { return !context().isHost() && layout_.byteCount() <= 4 << 20; }

bool Iteration::canBeRecorded() const {
  const auto isHere = [&](const SoCudaNode* node) { return &Evaluator::of(*node).result().context() == &context(); };
  return !isUnrecordable_ && isSmall() && isHere(nodes_.next) && std::ranges::all_of(nodes_.repeated, isHere) &&
         std::ranges::all_of(nodes_.repeated, onlyLaunches);
}

void Iteration::tryToRecord() {
  const auto before = hostWorkSoFar();
  step(false);
  isUnrecordable_ = true;
  if (hostWorkSoFar() != before) return;
  try {
    recording_ = context().record([&] {
      evaluate(false);
      commit();
    });
  } catch (const Error&) {
    // Nothing has run, and ordinary steps will tell of any mistake.
    recording_.reset();
  }
  if (hostWorkSoFar() != before) recording_.reset();
}

}  // namespace inventor_cuda
