#pragma once

#include <inventor_cuda/Export.h>

#include <cstdint>
#include <optional>
#include <string>

class SoFieldContainer;

/// For editors and profilers: what our nodes and engines have done and hold. No call here makes one run.
class INVENTOR_CUDA_API SoCudaMonitor {
 public:
  SoCudaMonitor() = delete;

  struct LastRun {
    /// Changes with every run and every failure. It is 0 before the first.
    std::uint64_t version = 0;
    /// Empty if all went well.
    std::string error;
    /// Whether the error is an input's, and this object has only passed it on.
    bool failedUpstream = false;
    /// The time on the object's device, without its inputs' time. A shape's time includes its last drawing kernels.
    std::optional<double> milliseconds;
  };
  /// Nothing for an object that computes nothing, such as a stock node. It waits for work that is being timed.
  static std::optional<LastRun> getLastRun(const SoFieldContainer& object);

  /// Times all objects' runs from now on, with two events in the stream for each.
  static void setTiming(bool isOn);

  /// Frees the object's result, work areas and OpenGL storage. It runs again when it is next needed, and a simulation
  /// starts over. A buffer object keeps its contents.
  static void releaseMemory(SoFieldContainer& object);
};
