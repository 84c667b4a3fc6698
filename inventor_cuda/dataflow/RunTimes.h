#pragma once

#include <optional>

#include "interop/Stopwatch.h"

namespace inventor_cuda {

/// What an object's last run took, and its last drawing. While timing is off, it touches no stream.
class RunTimes {
 public:
  static void enable(bool isOn) { isOn_ = isOn; }
  static bool isOn() { return isOn_; }

  void reset() { running_.reset(); }
  /// Inputs run in the middle of a function of them, so only what follows the last of them counts.
  void countFromHere(Context& context) {
    if (isOn_) running_.start(context);
  }
  void stop() { running_.stop(); }

  /// For a tile, or the part of a run that was left until OpenGL's memory is at hand.
  template <class Work>
  void addToRun(Context& context, const Work& work) {
    time(running_, context, work);
  }

  template <class Work>
  void timeDrawing(Context& context, const Work& work) {
    drawing_.reset();
    time(drawing_, context, work);
  }

  std::optional<double> milliseconds() const {
    const std::optional<double> running = running_.milliseconds();
    return running ? std::optional(*running + drawing_.milliseconds().value_or(0)) : std::nullopt;
  }

 private:
  template <class Work>
  static void time(Stopwatch& stopwatch, Context& context, const Work& work) {
    if (isOn_) stopwatch.start(context);
    work();
    stopwatch.stop();
  }

  static inline bool isOn_ = false;
  Stopwatch running_;
  Stopwatch drawing_;
};

}  // namespace inventor_cuda
