#include "interop/Watch.h"

#include <utility>

namespace inventor_cuda {
namespace {

thread_local Watch* newestWatch = nullptr;

}  // namespace

Watch::Watch(Handler handler, std::chrono::milliseconds interval)
    : handler_(std::move(handler)),
      interval_(interval),
      outer_(std::exchange(newestWatch, this)),
      due_(std::chrono::steady_clock::now() + interval_) {}

Watch::~Watch() {
  newestWatch = outer_;
  for (const std::function<void()>& call : atEnd_) call();
}

Watch* Watch::current() { return newestWatch; }

bool Watch::poll() noexcept {
  if (hasStopped_ || std::this_thread::get_id() != thread_ || std::chrono::steady_clock::now() < due_)
    return hasStopped_;
  hasStopped_ = !handler_(fraction_);
  due_ = std::chrono::steady_clock::now() + interval_;
  return hasStopped_;
}

}  // namespace inventor_cuda
