#pragma once

#include <inventor_cuda/Counters.h>

#include <chrono>
#include <vector>

namespace viewer {

/// What --stats prints.
class FrameStats {
 public:
  void beginFrame();

  /// Waits until OpenGL has finished.
  void endFrame();

  /// Prints the medians. The first frame, which loads and plans, counts only if there is no other.
  void print() const;

 private:
  struct Frame {
    double milliseconds;
    inventor_cuda::Counters before;
    inventor_cuda::Counters after;
  };

  std::chrono::steady_clock::time_point start_;
  inventor_cuda::Counters before_;
  std::vector<Frame> frames_;
};

}  // namespace viewer
