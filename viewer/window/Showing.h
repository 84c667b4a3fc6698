#pragma once

#include <Inventor/sensors/SoNodeSensor.h>

#include "commands/EmptyScene.h"
#include "graphics/Stage.h"
#include "scene/Clock.h"
#include "scene/Scene.h"
#include "window/Controls.h"
#include "window/Window.h"

namespace viewer {

/// A scene in the window.
class Showing {
 public:
  Showing(const Options& options, Window& window)
      : scene_(options), stage_(scene_.root(), options, scene_.framing()), clock_(options.time), window_(&window) {
    warnIfEmpty(stage_);
    watcher_.setPriority(0);
    watcher_.attach(&stage_.root());
    connectControls(window, stage_, clock_);
    window.onExposure = [this] { isStale_ = true; };
  }

  void keepViewOf(const Showing& earlier) { stage_.keepViewOf(earlier.stage_); }

  /// Returns whether there is a new picture to draw.
  bool tick() {
    clock_.tick();
    stage_.setHurried(window_->isDragging());
    return isStale_;
  }

  void draw() {
    isStale_ = false;
    stage_.draw(window_->pixelSize());
  }

  std::optional<double> secondsUntilDue() const { return clock_.secondsUntilDue(); }

 private:
  Scene scene_;
  Stage stage_;
  RunningClock clock_;
  Window* window_;
  bool isStale_ = true;
  SoNodeSensor watcher_{[](void* flag, SoSensor* /*sensor*/) { *static_cast<bool*>(flag) = true; }, &isStale_};
};

}  // namespace viewer
