#include "inventor_cuda/core/Memo.h"

#include <Inventor/misc/SoNotification.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCudaNode.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "interop/DeviceChoice.h"
#include "interop/Tally.h"
#include "interop/Watch.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/FieldList.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/dataflow/Loop.h"
#include "inventor_cuda/devices/DeviceFields.h"
#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {
namespace {

using dataflow::Key;
using dataflow::StepPtr;

std::unordered_map<const SoFieldContainer*, Memo*>& byOwner() {
  // Never destroyed, since a scene may outlive the program's statics.
  static auto* const all = new std::unordered_map<const SoFieldContainer*, Memo*>;
  return *all;
}

/// These count the changes that Coin notifies nobody of.
std::uint64_t silentChanges = 0;
std::uint64_t bindingChanges = 0;

bool allowsPreviews = false;
bool hasPreviewed = false;

thread_local int computations = 0;

struct Computation {
  Computation() { ++computations; }
  Computation(const Computation&) = delete;
  ~Computation() { --computations; }

  dataflow::BudgetScope budget;
};

}  // namespace

Memo::Memo(SoFieldContainer& owner, const SoSFNode* contextField, std::function<void()> function,
           std::function<void()> release)
    : owner_(&owner),
      contextField_(contextField),
      function_(std::move(function)),
      release_(std::move(release)),
      nodeState_(std::make_shared<dataflow::NodeState>(this)),
      history_(owner) {
  byOwner().emplace(owner_, this);
}

Memo::~Memo() {
  if (find(*owner_) == this) byOwner().erase(owner_);
  dropResult();
  cache_->trim();
  nodeState_->owner = nullptr;
  for (auto& [field, input] : inputs_) {
    for (const Derived& derived : input.derived) {
      if (derived.nodeState) derived.nodeState->owner = nullptr;
    }
  }
}

Memo* Memo::find(const SoFieldContainer& owner) {
  const auto found = byOwner().find(&owner);
  return found == byOwner().end() ? nullptr : found->second;
}

Memo& Memo::of(const SoCudaNode& node) { return *node.memo_; }

bool Memo::isComputing() { return computations > 0; }

void Memo::retryFailures() {
  for (const auto& [owner, memo] : byOwner()) {
    if (memo->failure_ && memo->failure_->origin == owner) memo->invalidate();
  }
}

std::uint64_t Memo::silentChangeCount() { return silentChanges; }

void Memo::noticeBinding() { ++bindingChanges; }

bool Memo::allowPreviews(bool allows) {
  allowsPreviews = allows;
  return std::exchange(hasPreviewed, false);
}

Memo* Memo::producerIn(const SoSFNode& field) {
  auto* node = dynamic_cast<SoCudaNode*>(field.getValue());
  return node ? node->memo_.get() : nullptr;
}

bool Memo::update() {
  if (isUpdating_) return false;  // A cycle.
  isForced_ |= isPreview_ && !allowsPreviews;
  const std::uint64_t id = idOf(*owner_);
  const auto now = [&] { return std::array{id, silentChanges, readsState_ ? bindingChanges : 0}; };
  if (isForced_ || id == 0 || now() != checkedAt_) {
    const Computation computation;
    isUpdating_ = true;
    try {
      requireNoFeedback(*owner_);
      if (isForced_ || !isCurrent()) call();
    } catch (...) {
      snapshot_.clear();
      inputs_.clear();
      isForced_ = false;
      noticeException(false);
    }
    isUpdating_ = false;
    checkedAt_ = now();
  }
  hasPreviewed |= isPreview_;
  if (failure_ && !step_) failure_->post();
  return step_ || (!failure_ && !isForced_);
}

bool Memo::use(const std::function<void()>& work) {
  if (!update()) return false;
  try {
    const Computation computation;
    work();
    return true;
  } catch (...) {
    // A compute node repeats no report anyway, since it keeps the key of the step that failed.
    noticeException(!step_ && std::exchange(hasUseFailed_, true));
  }
  if (failure_) failure_->post();
  return false;
}

void Memo::invalidate() {
  isForced_ = true;
  salt_ = Key::unique();
  ++silentChanges;
}

bool Memo::noticeTouch(const SoNotList& list) {
  const bool isTouch = list.getFirstRec()->getBase() == owner_ && !list.getLastField();
  if (isTouch && failure_) invalidate();
  return isTouch;
}

void Memo::release() {
  if (release_) release_();
  const StepPtr step = step_;
  dropResult();
  if (step) cache_->erase(*step);
  nodeState_->times = {};
  version_ = Key::unique().shortened();
  isForced_ = true;
  ++silentChanges;
}

bool Memo::isCurrent() {
  if (readsBindings_ || !snapshot_.matches(*owner_)) return false;
  // A step holds its inputs' steps, whose operations may refer to their nodes. So equal keys are not enough.
  const bool holdsSteps = step_ && (!step_->given || step_->readsState);
  return std::ranges::all_of(inputs_, [&](auto& entry) {
    auto& [field, input] = entry;
    Memo* const producer = producerIn(*field);
    if (!producer || input.closesCycle) return false;
    producer->update();
    readsState_ |= producer->readsState_;
    if (producer->isUpdating_ || producer->isForced_) return false;
    if (!input.step || !producer->step_) return !input.step && !producer->step_ && producer->failure_ == input.failure;
    const bool isEmptied = std::ranges::any_of(input.pins, [](const auto& pin) { return pin && !pin->array; });
    if (isEmptied || input.step->key != producer->step_->key) return false;
    return std::exchange(input.step, producer->step_) == producer->step_ || !holdsSteps;
  });
}

void Memo::call() {
  const std::uint64_t formerVersion = std::exchange(version_, Key::unique().shortened());
  const StepPtr formerStep = step_;
  if (isForced_ || !readsState_ || !snapshot_.matches(*owner_)) identity_ = Key::unique();
  isForced_ = isPreview_ = readsBindings_ = readsState_ = false;
  sizeField_ = nullptr;
  for (auto& [field, input] : inputs_) input.isRead = false;
  if (!step_ || step_->given) times().reset();
  try {
    requireValidFields(*owner_);
    if (contextField_ && contextField_->getValue()) enter(contextIn(*contextField_));
    function_();
    // A buffer invalidates itself as it applies its fields, but this result already includes those fields.
    isForced_ = false;
    StopCheck().throwIfStopped();
    if (formerStep && step_ && formerStep->key == step_->key) version_ = formerVersion;
    noticeSuccess();
    filesAtStop_.clear();
  } catch (...) {
    noticeException(false);
  }
  times().stop();
  deviceScope_.reset();
  readsState_ |= readsBindings_ && (!step_ || step_->readsState);
  std::erase_if(inputs_, [](const auto& entry) { return !entry.second.isRead; });
  for (auto& [field, input] : inputs_) {
    for (Derived& derived : input.derived) {
      if (!std::exchange(derived.isUsed, false)) derived.claim.reset();
    }
  }
  snapshot_.capture(*owner_);
}

void Memo::noticeSuccess() {
  // A step that has failed as it ran would fail again.
  if (failure_ && step_ && step_->key == failedKey_) return setStep(nullptr);
  failure_.reset();
  // After a run has failed, only a completed run counts as a success. Binding a state again does not count either: a
  // state fails and succeeds by turns if it is also read from outside its iteration.
  const bool isInDoubt = step_ && !step_->given && (failedKey_ || (readsBindings_ && step_->readsState));
  if (!isInDoubt) history_.addSuccess();
}

void Memo::noticeException(bool isOldNews) {
  try {
    throw;
  } catch (const Stopped&) {
    // A stop outside update() leaves the node's step valid.
    if (step_ && !isUpdating_) return;
    filesAtStop_ = dataflow::Stored::writtenFiles();
    dropResult();
    failure_.reset();
    isForced_ = true;
  } catch (const dataflow::StepFailure& failed) {
    Memo& origin = failed.nodeState->owner ? *static_cast<Memo*>(failed.nodeState->owner) : *this;
    try {
      std::rethrow_exception(failed.cause);
    } catch (...) {
      origin.noticeException(isOldNews && &origin == this);
    }
    if (&origin == this) return;
    ++silentChanges;
    // A node whose array was only too large keeps its step for smaller requests, and so do the nodes downstream.
    const StepPtr kept = origin.step_ && !isUpdating_ ? step_ : nullptr;
    if (kept) {
      failure_ = origin.failure_;
    } else {
      fail(InputFailure(origin.failure_), false);
    }
  } catch (const OptionError& error) {
    // A shape is blamed in place of a file node that has been deleted.
    const SoField* const field = owner_->getField(error.option());
    field ? fail(FieldError(*field, error.what(), error.code()), isOldNews) : fail(error, isOldNews);
  } catch (const std::exception& error) {
    fail(error, isOldNews);
  } catch (...) {
    fail(Error("its computation threw something that is no std::exception"), isOldNews);
  }
}

void Memo::fail(const std::exception& error, bool isOldNews) {
  version_ = Key::unique().shortened();
  if (!isUpdating_) ++silentChanges;
  if (const auto* upstream = dynamic_cast<const InputFailure*>(&error)) {
    failure_ = upstream->failure;
    return dropResult();
  }
  if (std::exchange(nodeState_->hasRun, false)) history_.addSuccess();
  const bool keepsStep = step_ && !isUpdating_ && dynamic_cast<const dataflow::OverBudget*>(&error);
  // A step that was only too large is still valid, so the failure gets a key that matches no step.
  failedKey_ = !step_ || isUpdating_ ? std::nullopt : std::optional(keepsStep ? Key() : step_->key);
  const auto* ours = dynamic_cast<const Error*>(&error);
  const bool isOfSize = sizeField_ && ours && ours->code() == ErrorCode::OUT_OF_MEMORY;
  const std::shared_ptr<Failure> failure =
      isOfSize ? history_.add(FieldError(*sizeField_, ours->what(), ours->code()), context_.get())
               : history_.add(error, context_.get());
  // A failure that was never posted must still be reported.
  failure->isNews = (failure->isNews && !isOldNews) || (failure_ && failure_->origin == owner_ && failure_->isNews);
  failure_ = failure;
  if (!keepsStep) dropResult();
}

void Memo::setStep(StepPtr step) {
  if (!step_ || !step || step->key != step_->key) {
    if (const std::shared_ptr<Pin> pinned = pin_.lock()) pinned->array.reset();
    pin_.reset();
    keptPin_.reset();
  }
  claim_ = step ? std::make_unique<dataflow::Cache::Claim>(*cache_, step) : nullptr;
  step_ = std::move(step);
}

void Memo::dropResult() {
  setStep(nullptr);
  ownResult_.reset();
  states_.clear();
  pyramid_.reset();
  for (auto& [field, input] : inputs_) {
    input.pins = {};
    for (Derived& derived : input.derived) {
      derived.claim.reset();
      if (derived.nodeState) cache_->release(*derived.nodeState);
    }
  }
  cache_->release(*nodeState_);
}

std::shared_ptr<Memo::Pin> Memo::pin() {
  std::shared_ptr<Pin> pinned = pin_.lock();
  if (pinned) return pinned;
  if (failure_) throw InputFailure(failure_);
  pin_ = pinned = std::make_shared<Pin>(dataflow::Request().whole(*StepPtr(step_)));
  return pinned;
}

Array& Memo::keptResult() { return *(keptPin_ = pin())->array; }

void Memo::enter(std::shared_ptr<Context> context) {
  if (context != context_) {
    states_.clear();
    if (const std::optional<std::string> reason = takeFallbackReason())
      postNotice("SoCuda", "computing on the CPU, since no CUDA device can be used: " + *reason);
  }
  context_ = std::move(context);
  deviceScope_.emplace(context_->device().cudaIndex);
}

Context& Memo::context() {
  if (isUpdating_ && !deviceScope_) {
    if (!defaultContext_) defaultContext_ = defaultContext();
    enter(defaultContext_);
  }
  return *context_;
}

dataflow::Workspace& Memo::states() {
  context();
  return states_;
}

StepPtr Memo::describe(const SoSFNode& field) {
  const SoNode* node = field.getValue();
  if (!node) throw FieldError(field, "the field is empty, and needs a compute node");
  Memo* producer = producerIn(field);
  if (!producer)
    throw FieldError(field,
                     fmt::format("{} is not a compute node, so it has no array", inventor_cuda::describe(*node)));

  producer->update();
  Input& input = inputs_[&field];
  if (!std::exchange(input.isRead, true)) {
    input.pins[1].reset();
    // An emptied pin is dropped, since the input may be read in boxes this time.
    if (input.pins[0] && !input.pins[0]->array) input.pins[0].reset();
  }
  input.step = producer->step_;
  input.failure = producer->failure_;
  input.closesCycle = producer->isUpdating_;
  readsState_ |= producer->readsState_;
  if (input.closesCycle)
    throw FieldError(field, fmt::format("the inputs make a cycle through {}", inventor_cuda::describe(*node)));
  if (!input.step && !input.failure) throw Stopped();
  if (!input.step) throw InputFailure(input.failure);

  const Context& source = *input.step->context;
  if (isUpdating_ && !deviceScope_) enter(input.step->context);
  if (&source == context_.get() || (source.isHost() && context_->isHost())) return input.step;
  return derive(input.derived[0], std::bind_front(dataflow::Step::movedTo, context_, input.step));
}

dataflow::Pyramid& Memo::pyramid() { return pyramid_ ? *pyramid_ : pyramid_.emplace(this); }

StepPtr Memo::preview() {
  const Dimensions stride = dataflow::Pyramid::overviewStrideFor(*step_);
  const bool isSmall = step_->layout.sampleCount() < (step_->context->isHost() ? 1 << 22 : 1 << 25);
  if (isSmall || cache_->has(*step_) || step_->readsState || !step_->operation->coarser(stride)) return nullptr;
  const dataflow::Pyramid::Level level = pyramid().overviewOf(step_);
  return level.isComputedInFull ? nullptr : level.step;
}

StepPtr Memo::toDraw(const SoSFNode& field, const StepPtr& step) {
  Input& input = inputs_.at(&field);
  // The shape may hold all that it needs of an input that has not changed.
  const bool mayPreview = allowsPreviews && step == input.step && step->key != input.lastDrawnInFull;
  const StepPtr coarse = mayPreview ? producerIn(field)->preview() : nullptr;
  isPreview_ |= coarse != nullptr;
  input.lastDrawnInFull = coarse ? Key() : step->key;
  return coarse ? coarse : step;
}

StepPtr Memo::derive(const SoSFNode& field, const std::function<StepPtr(std::shared_ptr<dataflow::NodeState>)>& make) {
  auto& derived = inputs_.at(&field).derived;
  return derive(derived[derived[1].isUsed ? 2 : 1], make);
}

StepPtr Memo::derive(Derived& derived, const std::function<StepPtr(std::shared_ptr<dataflow::NodeState>)>& make) {
  if (!derived.nodeState) derived.nodeState = std::make_shared<dataflow::NodeState>(this, false);
  StepPtr step = make(derived.nodeState);
  derived.isUsed = true;
  derived.claim = std::make_unique<dataflow::Cache::Claim>(*cache_, step);
  return step;
}

Array& Memo::input(const SoSFNode& field, const StepPtr& step) {
  Input& input = inputs_.at(&field);
  const bool isOwn = step == input.step;
  std::shared_ptr<Pin>& pinned = input.pins[isOwn ? 0 : 1];
  if (!isOwn) pinned.reset();
  pinned = isOwn ? producerIn(field)->pin() : std::make_shared<Pin>(dataflow::Request().whole(*step));
  times().countFromHere(*context_);
  return *pinned->array;
}

Layout Memo::withOwnFields(const Layout& layout) const {
  const auto* node = dynamic_cast<const SoCudaNode*>(owner_);
  if (!node) throw Error("only a compute node has an output");
  return node->withOwnFields(layout);
}

dataflow::Step& Memo::apply(std::shared_ptr<const dataflow::Operation> operation, Key values,
                            std::vector<StepPtr> inputs, const Layout& layout) {
  const auto step = dataflow::Step::of(std::move(operation), values.add(salt_), std::move(inputs),
                                       withOwnFields(layout), context().shared_from_this(), nodeState_);
  // A result that an engine drives is never needed for an undo, so it is not worth a second array.
  step->isRepeatable &= std::ranges::none_of(
      fieldsOf(*owner_), [](const NamedField& named) { return named.field && named.field->isConnected(); });
  ownResult_.reset();
  setStep(step);
  return *step;
}

void Memo::passOn(StepPtr step) {
  enter(step->context);
  const Layout layout = withOwnFields(step->layout);
  if (layout == step->layout && layout.description == step->layout.description) return setStep(std::move(step));
  apply(std::make_shared<dataflow::Copy>(), {}, {std::move(step)}, layout);
}

Array& Memo::ownResult() {
  setStep(nullptr);
  if (!ownResult_) ownResult_ = std::make_shared<Array>();
  times().countFromHere(context());
  return *ownResult_;
}

void Memo::finishOwnResult(std::shared_ptr<const dataflow::Operation> again, std::vector<StepPtr> inputs) {
  const std::shared_ptr<Array> result = ownResult_;
  dataflow::Step& step = apply(std::move(again), identity_, std::move(inputs), result->layout());
  result->relabel(step.layout, step.key.shortened());
  step.given = ownResult_ = result;
  step.capacity = result->capacity();
  step.isRepeatable = false;
  tally(&Counters::evaluations);
  // A result in memory of its own needs its inputs no more.
  for (auto& [field, input] : inputs_) {
    if (result->ownBytes() > 0) input.pins = {};
  }
}

}  // namespace inventor_cuda
