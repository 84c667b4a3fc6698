#pragma once

#include <inventor_cuda/SoCudaFile.h>
#include <inventor_cuda/Watch.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace viewer {

/// During its lifetime, slow reads show their progress: on a terminal in one line that is cleared afterwards, and
/// elsewhere in a new line every few seconds.
class ReadProgress {
 public:
  /// `alsoShow` gets the same text at every step, and an empty one at the end.
  explicit ReadProgress(std::function<void(const std::string&)> alsoShow = {});
  ReadProgress(const ReadProgress&) = delete;
  ReadProgress& operator=(const ReadProgress&) = delete;
  ~ReadProgress();

  /// Shows the progress of work other than reading. A fraction of 1 ends the display, and a negative one is unknown.
  void showWork(double fraction);
  /// With several frames, the progress is from then on that of all frames, and not of each read or job.
  void showFrames(int done, int all);

 private:
  void show(const std::string& work, double fraction);

  std::function<void(const std::string&)> alsoShow_;
  SoCudaFile::ProgressHandler previous_;
  /// When to print next. Empty between reads.
  std::optional<std::chrono::steady_clock::time_point> due_;
  bool isShown_ = false;
  bool isReading_ = false;
  bool countsFrames_ = false;
};

/// During its lifetime, long work in this thread shows its progress, and stops once `isUnwanted` returns true.
class WatchedWork {
 public:
  explicit WatchedWork(ReadProgress& progress, std::function<bool()> isUnwanted = {});
  WatchedWork(const WatchedWork&) = delete;
  WatchedWork& operator=(const WatchedWork&) = delete;
  ~WatchedWork();

  bool hasStopped() const { return watch_.hasStopped(); }

 private:
  ReadProgress* progress_;
  bool hasShown_ = false;
  inventor_cuda::Watch watch_;
};

}  // namespace viewer
