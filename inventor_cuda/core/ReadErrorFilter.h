#pragma once

#include <Inventor/errors/SoReadError.h>

#include <functional>
#include <utility>

namespace inventor_cuda {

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
