#include "inventor_cuda/core/Evaluator.h"

#include <Inventor/misc/SoNotification.h>
#include <inventor_cuda/SoCudaNode.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "interop/DeviceChoice.h"
#include "interop/Text.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/devices/DeviceFields.h"

namespace inventor_cuda {
namespace {

/// An input's failure, which has been posted where it arose.
class UpstreamFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::uint64_t newVersion() {
  static std::uint64_t last = 0;
  return ++last;
}

std::string withoutNumbers(std::string text) {
  std::erase_if(text, [](char letter) { return isDigit(letter) || letter == '.' || letter == '-'; });
  return text;
}

ErrorCode codeIn(const std::exception& error) {
  if (const auto* ours = dynamic_cast<const Error*>(&error)) return ours->code();
  return dynamic_cast<const std::bad_alloc*>(&error) ? ErrorCode::OUT_OF_MEMORY : ErrorCode::NONE;
}

std::unordered_map<const SoFieldContainer*, Evaluator*>& byOwner() {
  // Never destroyed, since a scene may outlive the program's statics.
  static auto* const all = new std::unordered_map<const SoFieldContainer*, Evaluator*>;
  return *all;
}

int speculations = 0;
thread_local int computations = 0;

}  // namespace

Evaluator::Speculation::Speculation() { ++speculations; }

Evaluator::Speculation::~Speculation() { --speculations; }

Evaluator::Evaluator(SoFieldContainer& owner, const SoSFNode* contextField, std::function<void()> compute)
    : owner_(&owner), contextField_(contextField), compute_(std::move(compute)) {
  byOwner().emplace(owner_, this);
}

Evaluator::~Evaluator() {
  if (find(*owner_) == this) byOwner().erase(owner_);
}

Evaluator* Evaluator::find(const SoFieldContainer& owner) {
  const auto found = byOwner().find(&owner);
  return found == byOwner().end() ? nullptr : found->second;
}

Evaluator& Evaluator::of(const SoCudaNode& node) { return *node.evaluator_; }

bool Evaluator::isComputing() { return computations > 0; }

bool Evaluator::update() {
  if (isUpdating_) return false;  // A cycle.
  const std::uint64_t id = idOf(*owner_);
  isForced_ |= std::exchange(isParked_, false);
  // An input can get a new version with no notification, as when it fails.
  if (isForced_ || id == 0 || id != checkedId_ || !inputsAreUnchanged(false)) {
    isUpdating_ = true;
    ++computations;
    refresh();
    --computations;
    isUpdating_ = false;
    checkedId_ = id;
  }
  if (speculations == 0) postKeptFailures();
  return !hasFailed();
}

void Evaluator::release() {
  if (release_) release_();
  version_ = newVersion();
  dropResult();
  times_ = {};
  isForced_ = true;
}

void Evaluator::runAgain() {
  isParked_ = false;
  isUpdating_ = true;
  run();
  isUpdating_ = false;
}

bool Evaluator::noticeTouch(const SoNotList& list) {
  const bool isTouch = list.getFirstRec()->getBase() == owner_ && !list.getLastField();
  if (isTouch && hasFailed()) invalidate();
  return isTouch;
}

bool Evaluator::inputsAreUnchanged(bool updatesThem) {
  return std::ranges::all_of(inputs_, [&](const auto& entry) {
    Evaluator* producer = producerIn(*entry.first);
    if (!producer) return false;
    // Such an input had no version yet. The cycle lasts until a field in it changes, and with that our id.
    if (entry.second.closesCycle) return !updatesThem;
    if (updatesThem) producer->update();
    return producer->version_ == entry.second.version && !(updatesThem && producer->isUpdating_);
  });
}

void Evaluator::refresh() {
  try {
    requireNoFeedback(*owner_);
    if (!isForced_ && snapshot_.matches(*owner_) && inputsAreUnchanged(true) && (!isOutdated_ || !isOutdated_()))
      return;
    times_.beginRun();
    run();
    times_.endRun();
    snapshot_.capture(*owner_);
  } catch (const std::exception& error) {
    snapshot_.clear();
    inputs_.clear();
    fail(error);
  }
  isForced_ = false;
}

void Evaluator::run() {
  version_ = newVersion();
  isContextSettled_ = false;
  for (auto& [field, input] : inputs_) input.isRead = false;
  try {
    requireKnownEnums(*owner_);
    if (contextField_ && contextField_->getValue()) enter(contextIn(*contextField_));
    compute_();
    error_.clear();
    if (!postsCauseOnce_) postedError_.clear();
    blamedField_ = nullptr;
    isErrorKept_ = false;
    if (secondTry_) secondTry_->noticeSuccess();
  } catch (const std::exception& error) {
    fail(error);
  } catch (...) {
    fail(Error("its computation threw something that is no std::exception"));
  }
  deviceScope_.reset();
  std::erase_if(inputs_, [](const auto& entry) { return !entry.second.isRead; });
}

void Evaluator::fail(const std::exception& error, bool isOldNews) {
  version_ = newVersion();
  mayHaveKeptError_ = true;
  isErrorUpstream_ = dynamic_cast<const UpstreamFailure*>(&error) != nullptr;
  if (isErrorUpstream_) {
    error_ = error.what();
    return dropResult();
  }
  const auto* fieldError = dynamic_cast<const FieldError*>(&error);
  const SoField* blamed = fieldError ? &fieldError->field() : nullptr;
  const ErrorCode code = codeIn(error);
  const bool mayPass = code == ErrorCode::OUT_OF_MEMORY || code == ErrorCode::DEVICE_FAILURE;
  // cuFFT and cuBLAS have codes of their own for a lost device.
  isDeviceLost_ = code == ErrorCode::LAUNCH_FAILED || (mayPass && context_ && context_->isLost());
  const std::string cause = isDeviceLost_ ? explainLostDevice(error) : explain(error, owner_);
  // An engine that keeps a field out of range would otherwise be reported in every frame.
  isOldNews |= cause == postedError_ || (blamed && blamed == blamedField_ && blamed->isConnected());
  isOldNews |= dynamic_cast<const DriftingError*>(&error) && withoutNumbers(cause) == withoutNumbers(postedError_);
  if (mayPass && !isDeviceLost_) {
    if (!secondTry_) secondTry_.emplace(*owner_);
    isOldNews |= secondTry_->noticeFailure();
  }
  error_ = concat(describe(*owner_), ": ", cause);
  postedError_ = cause;
  blamedField_ = blamed;
  dropResult();
  isErrorKept_ |= !isOldNews;
  if (speculations == 0 && !isUpdating_) postKeptFailures();
}

void Evaluator::postKeptFailures() {
  if (!std::exchange(mayHaveKeptError_, false)) return;
  for (const auto& [field, input] : inputs_) {
    if (Evaluator* producer = producerIn(*field)) producer->postKeptFailures();
  }
  if (std::exchange(isErrorKept_, false)) (isDeviceLost_ ? postLostDevice : postError)(describe(*owner_), postedError_);
}

void Evaluator::dropResult() {
  result_ = {};
  states_.clear();
  for (auto& [field, input] : inputs_) input.copy = {};
}

Evaluator* Evaluator::producerIn(const SoSFNode& field) {
  auto* node = dynamic_cast<SoCudaNode*>(field.getValue());
  return node ? node->evaluator_.get() : nullptr;
}

Array& Evaluator::input(const SoSFNode& field) {
  const SoNode* node = field.getValue();
  if (!node) throw FieldError(field, "the field is empty, and needs a compute node");
  Evaluator* producer = producerIn(field);
  if (!producer) throw FieldError(field, concat(describe(*node), " is not a compute node, so it has no array"));

  producer->update();
  Input& input = inputs_[&field];
  input.version = producer->version_;
  input.isRead = true;
  input.closesCycle = producer->isUpdating_;
  if (input.closesCycle) throw FieldError(field, concat("the inputs make a cycle through ", describe(*node)));
  if (producer->hasFailed()) throw UpstreamFailure(producer->error_);

  Array& source = producer->result_;
  if (!isContextSettled_) enter(producer->context_);
  times_.countFromHere(*context_);
  if (&source.context() == context_.get() || (source.context().isHost() && context_->isHost())) {
    input.copy = {};
    return source;
  }
  if (input.copy.version() != source.version() || &input.copy.context() != context_.get()) {
    const ArrayView copy = input.copy.allocate(*context_, source.layout(), source.version(), source.capacity());
    transfer(*context_, copy.data, source.context(), source.view().data, source.layout().byteCount());
  }
  return input.copy;
}

std::int64_t Evaluator::capacityFor(const Layout& layout) const {
  std::int64_t capacity = 0;
  for (const auto& [field, input] : inputs_) {
    const Array* source = input.isRead ? &producerIn(*field)->result_ : nullptr;
    if (source && source->layout().dimensions == layout.dimensions) capacity = std::max(capacity, source->capacity());
  }
  return capacity;
}

Context& Evaluator::context() {
  if (!isContextSettled_) {
    if (!defaultContext_) defaultContext_ = defaultContext();
    enter(defaultContext_);
  }
  return *context_;
}

void Evaluator::enter(std::shared_ptr<Context> context) {
  if (context != context_) {
    states_.clear();
    if (const std::optional<std::string> reason = takeFallbackReason())
      postNotice("SoCuda", "computing on the CPU, since no CUDA device can be used: " + *reason);
  }
  context_ = std::move(context);
  isContextSettled_ = true;
  deviceScope_.emplace(context_->device().cudaIndex);
  times_.countFromHere(*context_);
}

std::shared_ptr<void>& Evaluator::stateSlot(std::type_index type) {
  context();
  return states_[type];
}

}  // namespace inventor_cuda
