#include "window/Controls.h"

#include <GLFW/glfw3.h>

#include <cmath>

#include "graphics/CameraMoves.h"

namespace viewer {

void connectControls(Window& window, Stage& stage, RunningClock& clock) {
  window.onDrag = [&](Window::Drag drag, const SbVec2f& distance) {
    constexpr float zoomOverTheWindow = 20;
    switch (drag) {
      case Window::Drag::ORBIT: return orbit(stage.camera(), distance, stage.vertical());
      case Window::Drag::PAN: return pan(stage.camera(), distance);
      case Window::Drag::ZOOM: return zoom(stage.camera(), std::pow(zoomOverTheWindow, distance[1]));
    }
  };
  window.onScroll = [&](float notches) {
    constexpr float zoomPerNotch = 1.15F;
    zoom(stage.camera(), std::pow(zoomPerNotch, notches));
  };
  window.onKey = [&](int key) {
    if (key == GLFW_KEY_V) stage.viewAll();
    if (key == GLFW_KEY_HOME) stage.viewHome();
    if (key >= GLFW_KEY_X && key <= GLFW_KEY_Z) stage.viewAlong(key - GLFW_KEY_X);
    if (key == GLFW_KEY_SPACE) clock.togglePause();
    if (key == GLFW_KEY_Q || key == GLFW_KEY_ESCAPE) window.close();
  };
}

}  // namespace viewer
