#pragma once

#include <Inventor/sensors/SoOneShotSensor.h>

#include <cstdint>
#include <optional>

class SoFieldContainer;

namespace inventor_cuda {

/// Touches an object once, before the host's next frame. Memory that was short in one frame is often back by then,
/// since replaced nodes and their OpenGL objects go late.
class SecondTry {
 public:
  explicit SecondTry(SoFieldContainer& owner);

  /// Does nothing while isUnderWay(), so that a lasting failure keeps nobody awake.
  void schedule();
  /// Whether the owner has been touched by this, and has not changed since.
  bool isUnderWay() const;
  void noticeSuccess();

 private:
  SoFieldContainer* owner_;
  SoOneShotSensor sensor_;
  std::optional<std::uint64_t> touchedAs_;
};

/// A node's id, or 0 for an engine, which has none.
std::uint64_t idOf(const SoFieldContainer& object);

}  // namespace inventor_cuda
