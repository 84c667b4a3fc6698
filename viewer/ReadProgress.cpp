#include "ReadProgress.h"

#include <inventor_cuda/toolkit/Messages.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <utility>

#include "Toolkit.h"

namespace viewer {

ReadProgress::ReadProgress(std::function<void(const std::string&)> alsoShow)
    : alsoShow_(std::move(alsoShow)),
      previous_(SoCudaFile::setProgressHandler([this](const std::string& filename, double fraction) {
        if (countsFrames_) return;
        const std::filesystem::path path(filename);
        isReading_ = fraction < 1;
        show("reading " +
                 inventor_cuda::printable((path.has_filename() ? path : path.parent_path()).filename().string()),
             fraction);
      })) {}

ReadProgress::~ReadProgress() { SoCudaFile::setProgressHandler(std::move(previous_)); }

void ReadProgress::showWork(double fraction) {
  if (!isReading_ && !countsFrames_ && fraction >= 0) show("computing", fraction);
}

void ReadProgress::showFrames(int done, int all) {
  if (all == 1) return;
  countsFrames_ = true;
  show("computing", static_cast<double>(done) / all);
}

WatchedWork::WatchedWork(ReadProgress& progress, std::function<bool()> isUnwanted)
    : progress_(&progress), watch_([this, isUnwanted = std::move(isUnwanted)](double fraction) {
        hasShown_ |= fraction >= 0;
        progress_->showWork(std::min(fraction, 0.99));
        return !isUnwanted || !isUnwanted();
      }) {}

WatchedWork::~WatchedWork() {
  if (hasShown_) progress_->showWork(1);
}

void ReadProgress::show(const std::string& work, double fraction) {
  using namespace std::chrono_literals;
  const auto now = std::chrono::steady_clock::now();
  const bool isTerminal = isatty(STDERR_FILENO) != 0;
  const bool hasEnded = fraction >= 1;
  const std::string text = hasEnded ? "" : work + ": " + std::to_string(static_cast<int>(100 * fraction)) + '%';
  if (alsoShow_) alsoShow_(text);

  if (!due_) due_ = now + (isTerminal ? 400ms : 1s);
  const bool isDue = hasEnded ? isShown_ : now >= *due_;
  if (isDue) due_ = now + (isTerminal ? 100ms : 2s);
  if (hasEnded) due_.reset();
  if (!isDue) return;

  isShown_ = !hasEnded;
  if (isTerminal) std::cerr << "\r\x1b[K" + text;
  if (!isTerminal && !hasEnded) printMessage(text);
}

}  // namespace viewer
