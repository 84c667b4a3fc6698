#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>

namespace inventor_cuda {

/// A recursive mutex that knows who holds it, so that misuse can be refused. Threads get it in the order in which they
/// asked, or a worker's loop could keep the scene's thread out for ever.
class ThreadLock {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    if (!isOwner()) {
      const std::uint64_t ticket = nextTicket_++;
      released_.wait(guard, [&] { return served_ == ticket; });
      owner_ = std::this_thread::get_id();
    }
    ++depth_;
  }

  /// The calling thread must hold it.
  void unlock() {
    const std::scoped_lock guard(mutex_);
    if (--depth_ > 0) return;
    ++served_;
    released_.notify_all();
  }

  bool isHeldHere() const {
    const std::scoped_lock guard(mutex_);
    return isOwner();
  }

  bool isHeldElsewhere() const {
    const std::scoped_lock guard(mutex_);
    return depth_ > 0 && !isOwner();
  }

 private:
  bool isOwner() const { return depth_ > 0 && owner_ == std::this_thread::get_id(); }

  mutable std::mutex mutex_;
  std::condition_variable released_;
  std::uint64_t nextTicket_ = 0;
  std::uint64_t served_ = 0;
  std::thread::id owner_;
  int depth_ = 0;
};

}  // namespace inventor_cuda
