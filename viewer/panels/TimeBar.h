#pragma once

#include "panels/Drafts.h"

namespace viewer {

/// Plays frames, a clock or a simulation, and goes to any time.
class TimeBar {
 public:
  /// It fills the rest of the line.
  void draw(Channel& channel, const Timeline& timeline);

 private:
  Drafts<float> positions_;
};

}  // namespace viewer
