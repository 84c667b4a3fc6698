#pragma once

#include <memory>

#include "interop/CudaDevices.h"

namespace inventor_cuda {

enum class DeviceType { AUTO, CUDA, CPU };

struct DeviceChoice {
  DeviceType type = DeviceType::AUTO;
  int index = -1;  ///< A CUDA device, or -1 for the one that drives OpenGL, else the first that opens.

  bool operator==(const DeviceChoice&) const = default;
};

/// Only AUTO without an index falls back to the CPU. Other choices that cannot be met throw an Error.
std::shared_ptr<Context> openContext(const DeviceChoice& choice, const ContextOptions& options);

/// The context of nodes that name none. It is opened on first use, unless a choice has been set.
std::shared_ptr<Context> defaultContext();
DeviceChoice defaultChoice();

/// Throws, and changes nothing, if the choice cannot be met.
void setDefaultChoice(const DeviceChoice& choice);

}  // namespace inventor_cuda
