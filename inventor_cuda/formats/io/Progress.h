#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>
#include <utility>

#include "interop/Watch.h"

namespace inventor_cuda {

/// Counts the bytes of a read. Any thread may advance it, and only the one that made it reports.
class Progress {
 public:
  explicit Progress(std::function<void(double fraction)> report = {}) : report_(std::move(report)) {}

  void expect(std::size_t bytes) { expected_ += bytes; }

  void advance(std::size_t bytes) {
    StopCheck().throwIfStopped();
    const auto done = static_cast<double>(done_ += bytes);
    if (!report_ || std::this_thread::get_id() != owner_) return;
    // 1 is kept for finish().
    const double fraction = std::min(done / static_cast<double>(expected_ + 1), 0.99);
    if (fraction >= reported_ + 0.005) report_(reported_ = fraction);
  }

  bool hasReported() const { return reported_ > 0; }

  void finish() {
    if (report_ && std::this_thread::get_id() == owner_) report_(1);
    report_ = {};
  }

 private:
  std::function<void(double)> report_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::atomic<std::size_t> expected_ = 0;
  std::atomic<std::size_t> done_ = 0;
  double reported_ = 0;
};

}  // namespace inventor_cuda
