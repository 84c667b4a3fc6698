#pragma once

#include <atomic>
#include <chrono>
#include <future>

#include "inventor_cuda/dataflow/Request.h"

namespace inventor_cuda::dataflow {

/// Reads the files for a box of a step in another thread, so that the scene's thread need not wait for the disk.
class Prefetch {
 public:
  /// The most bytes that are read ahead for a box. A box that needs more is read in finish().
  static std::size_t mostBytesFor(Context& context);

  Prefetch() = default;
  Prefetch(const Prefetch&) = delete;
  Prefetch& operator=(const Prefetch&) = delete;
  ~Prefetch() { isAbandoned_ = isCancelled_ = true; }

  /// First waits for a cancelled read that has not ended yet.
  void start(StepPtr step, const Box& box);
  /// Returns whether the files have been read. Throws Stopped.
  bool waitUntil(std::chrono::steady_clock::time_point deadline) const;
  bool isReading() const {
    return reading_.valid() && reading_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  }
  /// Computes the box into dense memory in the step's context, and waits for the device. Throws as a Request does.
  void finish(void* memory);
  /// A read that has begun goes on, since a file that is stopped in the middle must be opened and unpacked again.
  void cancel() { isCancelled_ = true; }

 private:
  StepPtr step_;
  Box box_;
  std::vector<Request::FileBox> reads_;
  Buffer memory_;
  std::atomic<bool> isCancelled_ = false;
  std::atomic<bool> isAbandoned_ = false;
  std::future<bool> reading_;  ///< Its value is true after success. It is destroyed first, and waits for the thread.
};

}  // namespace inventor_cuda::dataflow
