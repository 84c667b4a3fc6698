#include "inventor_cuda/dataflow/Prefetch.h"

#include <algorithm>
#include <mutex>

#include "interop/Watch.h"

namespace inventor_cuda::dataflow {

std::size_t Prefetch::mostBytesFor(Context& context) {
  return context.isHost() ? std::bit_floor(std::min<std::size_t>(Budget::of(context).bytes / 16, 32 << 20)) : 128 << 20;
}

void Prefetch::start(StepPtr step, const Box& box) {
  waitUntil(std::chrono::steady_clock::time_point::max());
  reading_ = {};
  step_ = std::move(step);
  box_ = box;
  Request request;
  request.prepare(*step_);
  reads_ = request.fileBoxesFor(*step_, box);
  std::size_t bytes = 0;
  const auto roomFor = [](const Request::FileBox& read) { return (read.bytes | (alignof(std::max_align_t) - 1)) + 1; };
  for (const Request::FileBox& read : reads_) bytes += roomFor(read);
  Context& context = *step_->context;
  if (bytes > mostBytesFor(context)) reads_.clear();
  if (reads_.empty()) return;
  if (memory_.context() != &context) memory_ = Buffer(context.isHost() ? MemoryKind::DEVICE : MemoryKind::PINNED);
  auto* next = static_cast<char*>(memory_.reserve(context, std::max(std::bit_ceil(bytes), memory_.capacity())));
  for (Request::FileBox& read : reads_) {
    read.host = next;
    next += roomFor(read);
  }
  isCancelled_ = false;
  reading_ = std::async(std::launch::async, [this] {
    const Watch watch([this](double /*fraction*/) { return !isAbandoned_; }, std::chrono::milliseconds(1));
    // Each read uses all cores, and the reads that wait here can still be cancelled.
    static std::mutex oneAtATime;
    const std::scoped_lock lock(oneAtATime);
    try {
      for (const Request::FileBox& read : reads_) {
        if (!isCancelled_) read.reader->read(read.box, read.host);
      }
      return !isCancelled_;
    } catch (const std::exception&) {
      // finish() then reads the box again, and blames the right node.
      return false;
    }
  });
}

bool Prefetch::waitUntil(std::chrono::steady_clock::time_point deadline) const {
  while (reading_.valid()) {
    const auto next = std::min(deadline, std::chrono::steady_clock::now() + std::chrono::milliseconds(10));
    if (reading_.wait_until(next) == std::future_status::ready) break;
    StopCheck().throwIfStopped();
    if (next == deadline) return false;
  }
  return true;
}

void Prefetch::finish(void* memory) {
  if (reading_.valid() && !reading_.get()) reads_.clear();
  Request request;
  request.supply(reads_);
  request.copyBoxTo(memory, *step_, box_);
  step_->context->stream().synchronize();
}

}  // namespace inventor_cuda::dataflow
