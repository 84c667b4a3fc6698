#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

#include "Export.h"

namespace inventor_cuda {

/// While a Watch lives, long work in its thread reports progress to it and can be stopped. A stopped call gives no
/// result and posts no error, and the next call continues from what was finished.
class INVENTOR_CUDA_API Watch {
 public:
  /// Called at each interval during the work; returns false to stop it. `fraction` is the progress of the current job,
  /// or negative if that is unknown. The handler must not throw or touch any node.
  using Handler = std::function<bool(double fraction)>;

  explicit Watch(Handler handler, std::chrono::milliseconds interval = std::chrono::milliseconds(20));
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  /// After a stop, no work is done in this thread for as long as the Watch lives.
  bool hasStopped() const { return hasStopped_; }

  /// The innermost Watch of this thread, or null.
  static Watch* current();
  /// Returns whether a long loop should stop. In the Watch's own thread, calls the handler if the interval has passed.
  bool poll() noexcept;
  /// Runs `call` in the destructor, for work that a stop has postponed. `call` must not throw.
  void callAtEnd(std::function<void()> call) { atEnd_.push_back(std::move(call)); }
  void setFraction(double fraction) { fraction_ = fraction; }

 private:
  Handler handler_;
  std::chrono::milliseconds interval_;
  Watch* outer_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point due_;
  std::vector<std::function<void()>> atEnd_;
  double fraction_ = -1;
  std::atomic<bool> hasStopped_ = false;
};

/// Ends work that a Watch has stopped. It is no Error, since nothing is wrong.
class INVENTOR_CUDA_API Stopped : public std::exception {
 public:
  const char* what() const noexcept override { return "it was stopped"; }
};

/// Make one before a parallel loop. It tells each of the loop's threads when to skip the remaining work.
class StopCheck {
 public:
  bool operator()() const noexcept { return watch_ && watch_->poll(); }
  void throwIfStopped() const {
    if ((*this)()) throw Stopped();
  }

 private:
  Watch* watch_ = Watch::current();
};

}  // namespace inventor_cuda
