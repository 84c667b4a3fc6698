#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "interop/Context.h"

namespace inventor_cuda {

struct CudaDevices {
  std::vector<DeviceProperties> devices;
  std::string problem;       ///< Why there are none.
  int oldestCapability = 0;  ///< Such as 75. The driver lists older devices too, for which there are no kernels.
  bool hasDriver = false;
};

/// Asks the driver on the first call.
const CudaDevices& cudaDevices();

/// The device that drives this thread's OpenGL context, if there is one.
std::optional<int> cudaDeviceOfGlContext();

/// The value of a cudaDeviceAttr.
int cudaAttribute(int cudaIndex, int attribute);

/// The device that this thread's own CUDA calls go to.
int currentCudaDevice();
void setCurrentCudaDevice(int cudaIndex);

std::shared_ptr<Context> openCudaContext(const DeviceProperties& device, const ContextOptions& options);

}  // namespace inventor_cuda
