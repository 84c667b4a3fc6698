#include <inventor_cuda/SoCudaIterate.h>

#include "ReadProgress.h"
#include "commands/Commands.h"
#include "commands/FrameStats.h"
#include "window/Reloader.h"

namespace viewer {

void view(const Options& options) {
  // The window comes first, so that the GPU behind it becomes the default device.
  const std::string title = "ivcuda - " + std::filesystem::path(options.file).filename().string();
  Window window(title, options.size, options.samples);
  const ReadProgress progress(
      [&](const std::string& text) { window.setTitle(text.empty() ? title : "ivcuda - " + text); });
  SoCudaIterate::setClockRunning(true);
  Reloader reloader(options);
  auto showing = std::make_unique<Showing>(options, window);

  FrameStats stats;
  for (int frames = 0; !window.isClosing() && frames != options.frames;) {
    reloader.update(showing, window);
    if (options.stats) stats.beginFrame();
    if ((showing->tick() || options.frames) && window.isVisible()) {
      showing->draw();
      if (options.stats) stats.endFrame();
      window.present();
      ++frames;
      window.handleEvents(0);
    } else {
      window.handleEvents(reloader.soonerOf(showing->secondsUntilDue()));
    }
  }
  stats.print();
}

}  // namespace viewer
