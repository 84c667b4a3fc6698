#pragma once

#include <chrono>
#include <optional>

namespace viewer {

/// Sets Coin's realTime, which then no longer follows the wall clock, and runs the sensors that are due.
void setSceneTime(double seconds);

/// Scene time that keeps pace with the wall clock, unless it is paused.
class RunningClock {
 public:
  explicit RunningClock(double start) : seconds_(start) {}

  void tick();
  void togglePause();

  /// How long the program may sleep, or nothing if only the user can change the scene.
  std::optional<double> secondsUntilDue() const;

 private:
  double seconds_;
  bool isPaused_ = false;
  std::optional<std::chrono::steady_clock::time_point> lastTick_;
};

}  // namespace viewer
