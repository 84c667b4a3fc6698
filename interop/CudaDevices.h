#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "interop/Context.h"

namespace inventor_cuda {

struct CudaDevices {
  std::vector<DeviceProperties> devices;
  std::string problem;  ///< Why there are none.
};

struct ContextOptions {
  bool shareWithGl = true;
  bool mapHostMemory = false;

  bool operator==(const ContextOptions&) const = default;
};

/// Asks the driver on the first call.
const CudaDevices& cudaDevices();

/// The device that drives this thread's OpenGL context, if there is one.
std::optional<int> cudaDeviceOfGlContext();

std::shared_ptr<Context> openCudaContext(const DeviceProperties& device, const ContextOptions& options);

}  // namespace inventor_cuda
