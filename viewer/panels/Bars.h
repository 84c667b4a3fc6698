#pragma once

#include <string>

#include "panels/Channel.h"
#include "panels/Drafts.h"

namespace viewer {

/// What the editor is busy with, once that has taken long enough to notice. Otherwise it is empty.
std::string workText(const Report& report);

/// The device, interop, the frame's time and memory, and then work, failures or news.
void drawStatusLine(Channel& channel, bool isWriting);

/// Plays frames, a clock or a simulation, and goes to any time.
class TimeBar {
 public:
  /// It fills the rest of the line.
  void draw(Channel& channel, const Timeline& timeline);

 private:
  Drafts<float> positions_;
};

}  // namespace viewer
