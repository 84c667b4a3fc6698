#include <GL/glew.h>

#include <cuda_gl_interop.h>
#include <fmt/format.h>

#include <algorithm>

#include "interop/DeviceChoice.h"
#include "interop/cuda/Check.h"
#include "interop/cuda/Driver.h"

namespace inventor_cuda {
namespace {

int driverVersion() {
  int version = 0;
  return failed(cudaDriverGetVersion(&version)) ? 0 : version;
}

std::string toText(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

std::string explain(cudaError_t status) {
  if (driverVersion() == 0) return "no NVIDIA driver is installed";
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  return fmt::format("the NVIDIA driver supports CUDA {} and this build needs CUDA {}", toText(driverVersion()),
                     toText(CUDART_VERSION));
}

CudaDevices findDevices() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); failed(status)) return {{}, explain(status)};
  try {
    // This is the newest driver function that we call, so finding it shows that the driver is new enough.
    LATE(libcuda, cuModuleEnumerateFunctions);
  } catch (const Error& error) {
    return {{}, error.what()};
  }
  // CUDA 13 compiles for nothing before Turing, and __grid_constant__ needs Volta.
  CudaDevices found{.oldestCapability = std::max(OLDEST_BUILT_CAPABILITY, CUDART_VERSION >= 13000 ? 75 : 70)};
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp device{};
    if (const cudaError_t status = cudaGetDeviceProperties(&device, index); failed(status)) {
      return {{}, explain(status)};
    }
    found.devices.push_back({index, device.name, device.totalGlobalMem, device.multiProcessorCount, device.major,
                             device.minor, toText(driverVersion()), std::to_array(device.maxGridSize),
                             std::to_array(device.maxThreadsDim), device.maxThreadsPerBlock,
                             device.sharedMemPerBlockOptin, device.memPitch, device.canMapHostMemory != 0});
    failed(cudaDeviceGetAttribute(&found.devices.back().floatsPerDouble, cudaDevAttrSingleToDoublePrecisionPerfRatio,
                                  index));
  }
  return found;
}

}  // namespace

const CudaDevices& cudaDevices() {
  static const CudaDevices found = [] {
    CudaDevices all = findDevices();
    all.hasDriver = driverVersion() != 0;
    return all;
  }();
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

int cudaAttribute(int cudaIndex, int attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), cudaIndex), "querying the device");
  return value;
}

int currentCudaDevice() {
  int index = 0;
  check(cudaGetDevice(&index), "querying the current device");
  return index;
}

void setCurrentCudaDevice(int cudaIndex) { check(cudaSetDevice(cudaIndex), "setting the current device"); }

}  // namespace inventor_cuda
