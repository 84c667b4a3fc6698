#include <Inventor/sensors/SoNodeSensor.h>

#include <filesystem>

#include "ReadProgress.h"
#include "commands/Commands.h"
#include "commands/EmptyScene.h"
#include "commands/FrameStats.h"
#include "graphics/Stage.h"
#include "scene/Clock.h"
#include "scene/Scene.h"
#include "window/Controls.h"
#include "window/Window.h"

namespace viewer {

void view(const Options& options) {
  // The window comes first, so that the GPU behind it becomes the default device.
  const std::string title = "ivcuda - " + std::filesystem::path(options.file).filename().string();
  Window window(title, options.size, options.samples);
  const ReadProgress progress(
      [&](const std::string& text) { window.setTitle(text.empty() ? title : "ivcuda - " + text); });
  const Scene scene(options);
  Stage stage(scene.root(), options, scene.framing());
  warnIfEmpty(stage);
  RunningClock clock(options.time);

  bool isStale = true;
  SoNodeSensor watcher([](void* flag, SoSensor* /*sensor*/) { *static_cast<bool*>(flag) = true; }, &isStale);
  watcher.setPriority(0);
  watcher.attach(&stage.root());
  connectControls(window, stage, clock);
  window.onExposure = [&] { isStale = true; };

  FrameStats stats;
  for (int frames = 0; !window.isClosing() && frames != options.frames;) {
    if (options.stats) stats.beginFrame();
    clock.tick();
    stage.setHurried(window.isDragging());
    if ((isStale || options.frames) && window.isVisible()) {
      isStale = false;
      stage.draw(window.pixelSize());
      if (options.stats) stats.endFrame();
      window.present();
      ++frames;
      window.handleEvents(0);
    } else {
      window.handleEvents(clock.secondsUntilDue());
    }
  }
  stats.print();
}

}  // namespace viewer
