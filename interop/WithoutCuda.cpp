// What stands for the cuda/ folder in a build that has no CUDA toolkit.
#ifndef INVENTOR_CUDA_HAS_CUDA

#include "interop/CudaDevices.h"
#include "interop/DeviceScope.h"
#include "interop/Error.h"

namespace inventor_cuda {

const CudaDevices& cudaDevices() {
  static const CudaDevices none{{}, "this build of InventorCuda was made without CUDA"};
  return none;
}

std::optional<int> cudaDeviceOfGlContext() { return std::nullopt; }

std::shared_ptr<Context> openCudaContext(const DeviceProperties& /*device*/, const ContextOptions& /*options*/) {
  throw Error(cudaDevices().problem);
}

int DeviceScope::switchTo(int /*cudaIndex*/) noexcept { return -1; }

}  // namespace inventor_cuda

#endif
