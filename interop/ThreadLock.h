#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

namespace inventor_cuda {

/// A recursive mutex that knows who holds it, so that misuse can be refused.
class ThreadLock {
 public:
  void acquire() {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [&] { return depth_ == 0 || owner_ == std::this_thread::get_id(); });
    owner_ = std::this_thread::get_id();
    ++depth_;
  }

  /// The calling thread must hold it.
  void release() {
    const std::scoped_lock lock(mutex_);
    if (--depth_ == 0) released_.notify_one();
  }

  bool isHeldHere() const {
    const std::scoped_lock lock(mutex_);
    return depth_ > 0 && owner_ == std::this_thread::get_id();
  }

  bool isHeldElsewhere() const {
    const std::scoped_lock lock(mutex_);
    return depth_ > 0 && owner_ != std::this_thread::get_id();
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable released_;
  std::thread::id owner_;
  int depth_ = 0;
};

}  // namespace inventor_cuda
