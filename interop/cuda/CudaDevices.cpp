#include "interop/CudaDevices.h"

#include <cuda_gl_interop.h>

#include "interop/DeviceScope.h"
#include "interop/cuda/Check.h"

namespace inventor_cuda {
namespace {

std::string explain(cudaError_t status) {
  int driverVersion = 0;
  if (failed(cudaDriverGetVersion(&driverVersion)) || driverVersion == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver) {
    return concat("the NVIDIA driver supports CUDA ", driverVersion / 1000, " and this build needs CUDA ",
                  CUDART_VERSION / 1000);
  }
  return cudaGetErrorString(status);
}

CudaDevices findDevices() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); failed(status)) return {{}, explain(status)};
  CudaDevices found;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp device{};
    if (const cudaError_t status = cudaGetDeviceProperties(&device, index); failed(status)) {
      return {{}, explain(status)};
    }
    found.devices.push_back(
        {index, device.name, device.totalGlobalMem, device.multiProcessorCount, device.major, device.minor});
  }
  return found;
}

}  // namespace

const CudaDevices& cudaDevices() {
  static const CudaDevices found = findDevices();
  return found;
}

std::optional<int> cudaDeviceOfGlContext() {
  unsigned count = 0;
  int device = 0;
  if (!glGetString(GL_VERSION) || failed(cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll)) || count == 0) {
    return std::nullopt;
  }
  return device;
}

int DeviceScope::switchTo(int cudaIndex) noexcept {
  // A failure here is left to the call that needs the device, which can throw.
  int current = -1;
  if (failed(cudaGetDevice(&current)) || current == cudaIndex || failed(cudaSetDevice(cudaIndex))) return -1;
  return current;
}

}  // namespace inventor_cuda
