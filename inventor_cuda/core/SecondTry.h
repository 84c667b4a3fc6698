#pragma once

#include <Inventor/sensors/SoOneShotSensor.h>

#include <cstdint>

class SoFieldContainer;

namespace inventor_cuda {

/// Touches an object once, before the host's next frame. Memory that was short in one frame is often back by then,
/// since replaced nodes and their OpenGL objects go late, and a call that the driver refused may go through.
class SecondTry {
 public:
  explicit SecondTry(SoFieldContainer& owner);

  /// Returns whether this was the second try. Otherwise it arranges for one.
  bool noticeFailure();
  void noticeSuccess();

 private:
  SoFieldContainer* owner_;
  SoOneShotSensor sensor_;
  bool isUnderWay_ = false;
  std::uint64_t triedAs_ = 0;
};

/// A node's id, or 0 for an engine, which has none.
std::uint64_t idOf(const SoFieldContainer& object);

}  // namespace inventor_cuda
