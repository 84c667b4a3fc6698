#pragma once

#include "graphics/Stage.h"
#include "scene/Clock.h"
#include "window/Window.h"

namespace viewer {

/// Makes the window's mouse and keys steer the camera and the clock.
void connectControls(Window& window, Stage& stage, RunningClock& clock);

}  // namespace viewer
