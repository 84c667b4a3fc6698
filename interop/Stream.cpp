#include "interop/Stream.h"

#include "interop/Context.h"
#include "interop/Tally.h"

namespace inventor_cuda {

bool Stream::isHost() const { return context_->isHost(); }

const DeviceProperties& Stream::device() const { return context_->device(); }

void Stream::upload(void* destination, const void* host, std::size_t bytes) const {
  copy(destination, host, bytes);
  if (!isHost()) tally(&Counters::bytesToDevice, static_cast<std::int64_t>(bytes));
}

void Stream::download(void* host, const void* source, std::size_t bytes) const {
  copy(host, source, bytes);
  synchronize();
  if (!isHost()) tally(&Counters::bytesToHost, static_cast<std::int64_t>(bytes));
}

void Stream::copy(void* destination, const void* source, std::size_t bytes) const {
  if (bytes > 0) context_->copy(handle_, destination, 0, source, 0, {bytes});
}

void Stream::synchronize() const { context_->synchronize(handle_); }

}  // namespace inventor_cuda
