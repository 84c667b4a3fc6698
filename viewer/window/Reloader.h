#pragma once

#include <inventor_cuda/SoCudaKernel.h>

#include <filesystem>
#include <memory>
#include <utility>

#include "Failure.h"
#include "Messages.h"
#include "scene/SceneFile.h"
#include "window/Showing.h"

namespace viewer {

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

}  // namespace viewer
