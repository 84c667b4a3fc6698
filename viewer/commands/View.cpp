#include <Inventor/sensors/SoNodeSensor.h>
#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaKernel.h>

#include <filesystem>
#include <memory>
#include <utility>

#include "Failure.h"
#include "Messages.h"
#include "ReadProgress.h"
#include "commands/Commands.h"
#include "commands/EmptyScene.h"
#include "commands/FrameStats.h"
#include "graphics/Stage.h"
#include "scene/Clock.h"
#include "scene/Scene.h"
#include "scene/SceneFile.h"
#include "window/Controls.h"
#include "window/Window.h"

namespace viewer {

namespace {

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

/// Follows the file of a scene that is trusted, which is how its source gets written.
class Reloader {
 public:
  explicit Reloader(const Options& options)
      : options_(&options), isActive_(SoCudaKernel::areAllTrusted() && isSceneFile(options.file)) {
    hasChanged();
  }

  /// A scene that cannot be read leaves the old one showing.
  void update(std::unique_ptr<Showing>& showing, Window& window) {
    if (!isActive_ || !hasChanged()) return;
    try {
      auto fresh = std::make_unique<Showing>(*options_, window);
      fresh->keepViewOf(*showing);
      showing = std::move(fresh);
    } catch (const ReportedFailure&) {
      printMessage("the picture is still that of the file as it was");
    } catch (const std::runtime_error& error) {
      printMessage(std::string("error: ") + error.what());
    }
  }

  /// Coin's timers watch the files of kernels, and need waking for too.
  std::optional<double> soonerOf(std::optional<double> seconds) const {
    return isActive_ ? seconds.value_or(0.2) : seconds;
  }

 private:
  bool hasChanged() {
    // An editor may remove or empty the file before it writes it.
    std::error_code missing;
    const std::pair now(std::filesystem::last_write_time(options_->file, missing),
                        std::filesystem::file_size(options_->file, missing));
    return !missing && now.second > 0 && std::exchange(stamp_, now) != now;
  }

  const Options* options_;
  bool isActive_;
  std::pair<std::filesystem::file_time_type, std::uintmax_t> stamp_;
};

}  // namespace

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
