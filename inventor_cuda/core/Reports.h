#pragma once

#include <Inventor/errors/SoReadError.h>
#include <inventor_cuda/ErrorSource.h>
#include <inventor_cuda/Watch.h>

#include <exception>
#include <functional>
#include <string>
#include <utility>

class SoField;
class SoFieldContainer;

namespace inventor_cuda {

/// The class, and the DEF name if there is one.
std::string describe(const SoFieldContainer& container);

/// `owner` is the object that has failed, if there is one.
NodeError errorOf(const std::exception& error, const SoFieldContainer* owner = nullptr);

void postError(const std::string& source, const std::string& message);
/// What to tell the user of a failure on a device where a kernel has faulted.
std::string explainLostDevice(const std::exception& error);
/// As postError(), but once in a process: every node on that device fails for the same reason.
void postLostDevice(const std::string& source, const std::string& message);
void postNotice(const std::string& source, const std::string& message);

/// Keeps an exception from crossing into Coin or the application.
template <class Action>
bool succeeds(const std::string& source, const Action& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    if (!StopCheck()()) postError(source, errorOf(error).detail());
    return false;
  }
}

/// While it lives, only the read errors that `passes` accepts reach the handler.
class ReadErrorFilter {
 public:
  explicit ReadErrorFilter(std::function<bool(const SoError&)> passes) : passes_(std::move(passes)) {
    SoReadError::setHandlerCallback(onError, this);
  }
  ReadErrorFilter(const ReadErrorFilter&) = delete;
  ReadErrorFilter& operator=(const ReadErrorFilter&) = delete;
  ~ReadErrorFilter() { SoReadError::setHandlerCallback(handler_, closure_); }

 private:
  static void onError(const SoError* error, void* closure) {
    const auto& filter = *static_cast<const ReadErrorFilter*>(closure);
    if (filter.passes_(*error) && filter.handler_) filter.handler_(error, filter.closure_);
  }

  std::function<bool(const SoError&)> passes_;
  SoErrorCB* handler_ = SoReadError::getHandlerCallback();
  void* closure_ = SoReadError::getHandlerData();
};

}  // namespace inventor_cuda
