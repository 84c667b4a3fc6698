#pragma once

#include <optional>

struct CUctx_st;

namespace inventor_cuda {

/// Makes a CUDA device current in this thread, and at the end gives the caller back the driver's context that it had,
/// or none. It does nothing for the CPU's index, -1.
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

  /// Null if it cannot be opened.
  static CUctx_st* primaryContext(int cudaIndex) noexcept;

 private:
  /// Returns the context that was current, or nothing if it is the same.
  static std::optional<CUctx_st*> switchTo(CUctx_st* context) noexcept;

  std::optional<CUctx_st*> previous_;
};

}  // namespace inventor_cuda
