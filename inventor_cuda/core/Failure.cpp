#include "inventor_cuda/core/Failure.h"

#include <Inventor/nodes/SoNode.h>

#include <utility>

#include "interop/Text.h"
#include "inventor_cuda/core/Reports.h"

namespace inventor_cuda {
namespace {

int deferrals = 0;

std::string withoutNumbers(std::string text) {
  std::erase_if(text, [](char letter) { return isDigit(letter) || letter == '.' || letter == '-'; });
  return text;
}

ErrorCode codeIn(const std::exception& error) {
  if (const auto* ours = dynamic_cast<const Error*>(&error)) return ours->code();
  return dynamic_cast<const std::bad_alloc*>(&error) ? ErrorCode::OUT_OF_MEMORY : ErrorCode::NONE;
}

}  // namespace

void Failure::post() const {
  if (deferrals == 0 && std::exchange(isNews, false)) (isDeviceLost ? postLostDevice : postError)(node, detail());
}

DeferredReports::DeferredReports() { ++deferrals; }

DeferredReports::~DeferredReports() { --deferrals; }

std::shared_ptr<Failure> FailureHistory::add(const std::exception& error, Context* context) {
  const auto* fieldError = dynamic_cast<const FieldError*>(&error);
  const SoField* field = fieldError ? &fieldError->field() : nullptr;
  const ErrorCode code = codeIn(error);
  const bool mayPass = code == ErrorCode::OUT_OF_MEMORY || code == ErrorCode::DEVICE_FAILURE;
  // cuFFT and cuBLAS have codes of their own for a lost device.
  const bool isDeviceLost = code == ErrorCode::LAUNCH_FAILED || (mayPass && context && context->isLost());
  const NodeError said =
      isDeviceLost ? NodeError{owner_, describe(*owner_), "", "", explainLostDevice(error)} : errorOf(error, owner_);
  const std::string cause = said.detail();
  // An engine that keeps a field out of range would otherwise be reported in every frame.
  bool isOld = cause == lastCause_ || (field && field == lastField_ && field->isConnected());
  isOld |= dynamic_cast<const DriftingError*>(&error) && withoutNumbers(cause) == withoutNumbers(lastCause_);
  isOld |= mayPass && !isDeviceLost && wasTriedAgain();
  lastCause_ = cause;
  lastField_ = field;
  return std::make_shared<Failure>(said, isDeviceLost, !isOld);
}

void FailureHistory::addSuccess() {
  lastCause_.clear();
  lastField_ = nullptr;
  isRetrying_ = false;
  if (retry_ && retry_->isScheduled()) retry_->unschedule();
}

bool FailureHistory::wasTriedAgain() {
  if (std::exchange(isRetrying_, false)) return true;
  if (!retry_) {
    const auto retry = [](void* closure, SoSensor* /*sensor*/) {
      auto& self = *static_cast<FailureHistory*>(closure);
      self.isRetrying_ = true;
      self.owner_->touch();
      self.triedAs_ = idOf(*self.owner_);
    };
    retry_ = std::make_unique<SoOneShotSensor>(retry, this);
  }
  // A shape may compute well and then fail to draw, which must not keep the application redrawing for ever.
  const bool isTried = triedAs_ != 0 && triedAs_ == idOf(*owner_);
  if (!isTried && !retry_->isScheduled()) retry_->schedule();
  return false;
}

std::uint64_t idOf(const SoFieldContainer& object) {
  const auto* node = dynamic_cast<const SoNode*>(&object);
  return node ? node->getNodeId() : 0;
}

}  // namespace inventor_cuda
