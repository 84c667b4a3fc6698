#pragma once

#include <inventor_cuda/SoCudaContext.h>

#include <memory>

#include "interop/DeviceChoice.h"

namespace inventor_cuda {

/// `type` is an SoCudaDevice::Type.
DeviceChoice toDeviceChoice(int type, int index);

/// The context behind an SoCudaContext, and the settings that it was opened with.
class OpenContext {
 public:
  /// Opens it anew if the node's fields have changed.
  static std::shared_ptr<Context> of(SoCudaContext& node);

 private:
  std::shared_ptr<Context> context_;
  DeviceChoice choice_;
  ContextOptions options_;
};

/// The context that a `context` field, which is not empty, stands for.
std::shared_ptr<Context> contextIn(const SoSFNode& field);

}  // namespace inventor_cuda
