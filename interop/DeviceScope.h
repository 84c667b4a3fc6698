#pragma once

#include <optional>

struct CUctx_st;

namespace inventor_cuda {

/// Makes a CUDA device current in this thread, and on destruction restores the driver context that was current before,
/// even a null one. Does nothing for the CPU's index, -1.
class DeviceScope {
 public:
  explicit DeviceScope(int cudaIndex) noexcept {
    if (CUctx_st* const context = primaryContext(cudaIndex)) previous_ = switchTo(context);
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (previous_) switchTo(*previous_);
  }

  /// Null if the device cannot be opened.
  static CUctx_st* primaryContext(int cudaIndex) noexcept;

 private:
  /// Returns the context that was current, or nothing if `context` was current already.
  static std::optional<CUctx_st*> switchTo(CUctx_st* context) noexcept;

  std::optional<CUctx_st*> previous_;
};

}  // namespace inventor_cuda
