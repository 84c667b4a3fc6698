#include "scene/Clock.h"

#include <Inventor/SoDB.h>
#include <Inventor/fields/SoSFTime.h>
#include <Inventor/lists/SoFieldList.h>
#include <Inventor/sensors/SoSensorManager.h>

namespace viewer {
namespace {

SoSFTime& realTime() { return *static_cast<SoSFTime*>(SoDB::getGlobalField("realTime")); }

}  // namespace

void setSceneTime(double seconds) {
  [[maybe_unused]] static const bool hasTakenOver = (SoDB::enableRealTimeSensor(FALSE), true);
  if (realTime().getValue() != SbTime(seconds)) realTime() = SbTime(seconds);
  SoDB::getSensorManager()->processTimerQueue();
  SoDB::getSensorManager()->processDelayQueue(TRUE);
}

void RunningClock::tick() {
  const auto now = std::chrono::steady_clock::now();
  if (lastTick_ && !isPaused_) seconds_ += std::chrono::duration<double>(now - *lastTick_).count();
  lastTick_ = now;
  setSceneTime(seconds_);
}

void RunningClock::togglePause() {
  tick();
  isPaused_ = !isPaused_;
}

std::optional<double> RunningClock::secondsUntilDue() const {
  // An engine that changes its output only now and then, as a blinker's does, still needs the time.
  constexpr double tickSeconds = 1.0 / 60;
  SoFieldList followers;
  return !isPaused_ && realTime().getForwardConnections(followers) > 0 ? std::optional(tickSeconds) : std::nullopt;
}

}  // namespace viewer
