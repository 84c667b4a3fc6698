#pragma once

#include <inventor_cuda/SoCudaFile.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace viewer {

/// While one lives, a read that takes long shows how far it has come: on a terminal in one line that it
/// clears again, and elsewhere in a line every few seconds.
class ReadProgress {
 public:
  /// `alsoShow` gets the same text at every step, and an empty one at the end.
  explicit ReadProgress(std::function<void(const std::string&)> alsoShow = {});
  ReadProgress(const ReadProgress&) = delete;
  ReadProgress& operator=(const ReadProgress&) = delete;
  ~ReadProgress();

 private:
  void show(const std::string& filename, double fraction);

  std::function<void(const std::string&)> alsoShow_;
  SoCudaFile::ProgressHandler previous_;
  /// Nothing between reads.
  std::optional<std::chrono::steady_clock::time_point> due_;
  bool isShown_ = false;
};

}  // namespace viewer
