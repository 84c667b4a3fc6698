#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

#include "Export.h"

namespace inventor_cuda {

/// While one lives, long work in its thread reports to it, and can be stopped. A stopped call gives nothing and posts
/// no error, and the next one starts again from what was finished.
class INVENTOR_CUDA_API Watch {
 public:
  /// It is called at the interval while work lasts, and returns false to stop. `fraction` is of the job that is under
  /// way, or negative if that is not known. It must not throw, and must leave nodes alone.
  using Handler = std::function<bool(double fraction)>;

  explicit Watch(Handler handler, std::chrono::milliseconds interval = std::chrono::milliseconds(20));
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  /// From then on, for as long as this lives, no work is done in its thread.
  bool hasStopped() const { return hasStopped_; }

  /// The newest of this thread, or null.
  static Watch* current();
  /// For long loops. In the watch's own thread it asks the handler if that is due.
  bool poll() noexcept;
  /// For work that a stop has put off. It must not throw.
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

/// Made before a parallel loop, it tells each of its threads when to leave out the rest.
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
