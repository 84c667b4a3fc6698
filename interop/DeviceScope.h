#pragma once

namespace inventor_cuda {

/// Makes a CUDA device current in this thread, and gives the caller's back at the end.
/// It does nothing for the CPU's index, -1.
class DeviceScope {
 public:
  explicit DeviceScope(int cudaIndex) noexcept : previous_(cudaIndex < 0 ? -1 : switchTo(cudaIndex)) {}
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (previous_ >= 0) switchTo(previous_);
  }

 private:
  /// Returns the device that was current, or -1 if nothing changed.
  static int switchTo(int cudaIndex) noexcept;

  int previous_;
};

}  // namespace inventor_cuda
