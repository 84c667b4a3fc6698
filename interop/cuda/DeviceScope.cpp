#include "interop/DeviceScope.h"

#include <array>
#include <atomic>

#include "interop/cuda/Driver.h"

// These functions run only after a device has been found, so the driver is loaded. They ignore failures: the call that
// needs the device will fail too, and that call can throw.
namespace inventor_cuda {

// NOLINTNEXTLINE(bugprone-exception-escape)
CUctx_st* DeviceScope::primaryContext(int cudaIndex) noexcept {
  static std::array<std::atomic<CUcontext>, 256> retained{};
  if (cudaIndex < 0 || cudaIndex >= std::ssize(retained)) return nullptr;
  CUcontext context = retained[cudaIndex];
  CUdevice device = 0;
  if (!context && LATE(libcuda, cuDeviceGet)(&device, cudaIndex) == CUDA_SUCCESS &&
      LATE(libcuda, cuDevicePrimaryCtxRetain)(&context, device) == CUDA_SUCCESS) {
    retained[cudaIndex] = context;
  }
  return context;
}

// NOLINTNEXTLINE(bugprone-exception-escape)
std::optional<CUctx_st*> DeviceScope::switchTo(CUctx_st* context) noexcept {
  CUcontext current = nullptr;
  if (LATE(libcuda, cuCtxGetCurrent)(&current) != CUDA_SUCCESS || current == context) return std::nullopt;
  LATE(libcuda, cuCtxSetCurrent)(context);
  return current;
}

}  // namespace inventor_cuda
