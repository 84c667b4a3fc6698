#include "interop/Stopwatch.h"

#include <exception>
#include <utility>

#include "interop/HostContext.h"

namespace inventor_cuda {

void Stopwatch::reset() {
  ended_ = 0;
  isOpen_ = false;
}

void Stopwatch::start(Context& context) noexcept try {
  if (&context != context_.get()) {
    *this = {};
    context_ = context.shared_from_this();
  }
  if (ended_ == stretches_.size()) stretches_.push_back({context.makeEvent(true), context.makeEvent(true)});
  stretches_[ended_].start->record(context.stream());
  isOpen_ = true;
} catch (const std::exception&) {
  reset();
}

void Stopwatch::stop() noexcept try {
  if (std::exchange(isOpen_, false)) stretches_[ended_++].end->record(context_->stream());
} catch (const std::exception&) {
  reset();
}

std::optional<double> Stopwatch::milliseconds() const noexcept try {
  if (ended_ == 0) return std::nullopt;
  stretches_[ended_ - 1].end->makeWait(hostContext()->stream());
  double sum = 0;
  for (std::size_t index = 0; index < ended_; ++index)
    sum += stretches_[index].end->millisecondsSince(*stretches_[index].start);
  return sum;
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace inventor_cuda
