#include "interop/DeviceScope.h"

#include <array>
#include <atomic>

#include "interop/cuda/Driver.h"

// A device has been found by the time these run, and that has loaded the driver. A failure here is left to the call
// that needs the device, which can throw.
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
