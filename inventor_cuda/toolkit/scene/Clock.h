#pragma once

#include <chrono>
#include <optional>
#include <vector>

class SoFieldContainer;

namespace inventor_cuda::toolkit {

/// Sets Coin's realTime, which then no longer follows the wall clock, and runs the sensors that are due.
void setSceneTime(double seconds);

/// The nodes and engines of any scene that realTime drives.
std::vector<SoFieldContainer*> followersOfTime();

/// Scene time that keeps checkForStop with the wall clock, unless it is paused.
class RunningClock {
 public:
  explicit RunningClock(double start) : seconds_(start) {}

  void tick();
  void setPaused(bool isPaused);
  /// It takes effect at the next tick.
  void jumpTo(double seconds);

  double seconds() const { return seconds_; }
  bool isPaused() const { return isPaused_; }

 private:
  double seconds_;
  bool isPaused_ = false;
  std::optional<std::chrono::steady_clock::time_point> lastTick_;
};

}  // namespace inventor_cuda::toolkit
