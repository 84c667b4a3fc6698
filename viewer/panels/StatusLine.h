#pragma once

#include <string>

#include "panels/Channel.h"

namespace viewer {

/// What the editor is busy with, once that has taken long enough to notice. Otherwise it is empty.
std::string workText(const Report& report);

/// The device, interop, the frame's time and memory, and then work, failures or news.
void drawStatusLine(Channel& channel, bool isWriting);

}  // namespace viewer
