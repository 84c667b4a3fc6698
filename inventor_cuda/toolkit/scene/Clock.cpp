#include <Inventor/SoDB.h>
#include <Inventor/fields/SoSFTime.h>
#include <Inventor/lists/SoFieldList.h>
#include <Inventor/sensors/SoSensorManager.h>
#include <inventor_cuda/toolkit/scene/Clock.h>

namespace inventor_cuda::toolkit {
namespace {

SoSFTime& realTime() { return *static_cast<SoSFTime*>(SoDB::getGlobalField("realTime")); }

}  // namespace

void setSceneTime(double seconds) {
  [[maybe_unused]] static const bool hasTakenOver = (SoDB::enableRealTimeSensor(FALSE), true);
  if (realTime().getValue() != SbTime(seconds)) realTime() = SbTime(seconds);
  SoDB::getSensorManager()->processTimerQueue();
  SoDB::getSensorManager()->processDelayQueue(TRUE);
}

std::vector<SoFieldContainer*> followersOfTime() {
  std::vector<SoFieldContainer*> followers;
  SoFieldList fields;
  for (int index = 0, count = realTime().getForwardConnections(fields); index < count; ++index)
    followers.push_back(fields[index]->getContainer());
  return followers;
}

void RunningClock::tick() {
  const auto now = std::chrono::steady_clock::now();
  if (lastTick_ && !isPaused_) seconds_ += std::chrono::duration<double>(now - *lastTick_).count();
  lastTick_ = now;
  setSceneTime(seconds_);
}

void RunningClock::setPaused(bool isPaused) {
  isPaused_ = isPaused;
  lastTick_.reset();
}

void RunningClock::jumpTo(double seconds) {
  seconds_ = seconds;
  lastTick_.reset();
}

}  // namespace inventor_cuda::toolkit
