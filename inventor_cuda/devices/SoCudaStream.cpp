#include "interop/HostContext.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/devices/DeviceFields.h"
#include "inventor_cuda/devices/Streams.h"

using namespace inventor_cuda;

namespace {

std::shared_ptr<Context> contextOrCurrent(const SoCudaContext* node) {
  return node ? contextOf(*node) : currentContext();
}

std::shared_ptr<CUstream_st> borrowed(CUstream_st* handle) { return {std::shared_ptr<void>(), handle}; }

}  // namespace

std::optional<Stream> Streams::named(const SoCudaStream& stream) {
  if (!stream.isValid_) throw Error("the stream could not be made", ErrorCode::INVALID_CONTEXT);
  return stream.context_ ? std::optional(Stream(*stream.context_, stream.handle_.get())) : std::nullopt;
}

Stream Streams::resolved(const SoCudaStream& stream) {
  const std::optional<Stream> given = named(stream);
  return given ? *given : currentContext()->stream();
}

SoCudaStream Streams::failed() {
  SoCudaStream stream;
  stream.isValid_ = false;
  return stream;
}

SoCudaStream::SoCudaStream(const SoCudaContext* context) {
  isValid_ = apiCall("SoCudaStream", [&] {
               context_ = contextOrCurrent(context);
               handle_ = context_->makeStream();
             }) == SoCuda::SO_CUDA_SUCCESS;
}

SoCudaStream::SoCudaStream(const SoCudaContext* context, CUstream_st* handle) {
  isValid_ = apiCall("SoCudaStream", [&] {
               context_ = contextOrCurrent(context);
               if (handle && context_->isHost())
                 throw Error("a CUDA stream needs a CUDA context", ErrorCode::INVALID_CONTEXT);
               handle_ = borrowed(handle);
             }) == SoCuda::SO_CUDA_SUCCESS;
}

SoCudaStream::SoCudaStream(Stream stream)
    : context_(stream.context().shared_from_this()), handle_(borrowed(stream.handle())) {}

CUstream_st* SoCudaStream::getHandle() const {
  return apiQuery("SoCudaStream::getHandle", [&] { return Streams::resolved(*this).handle(); });
}

SoCuda::SoCudaError SoCudaStream::synchronize() const {
  return apiCall("SoCudaStream::synchronize", [&] { Streams::resolved(*this).synchronize(); });
}

bool SoCudaStream::isDone() const {
  // After a failure nothing is left to wait for.
  return !apiQuery("SoCudaStream::isDone", [&] {
    const Stream stream = Streams::resolved(*this);
    return !stream.context().isDone(stream.handle());
  });
}

SoCuda::SoCudaError SoCudaStream::wait(const SoCudaEvent& event) const {
  return apiCall("SoCudaStream::wait", [&] {
    if (event.event_) event.event_->makeWait(Streams::resolved(*this));
  });
}

SoCudaEvent::SoCudaEvent() = default;
SoCudaEvent::SoCudaEvent(SoCudaEvent&&) noexcept = default;
SoCudaEvent& SoCudaEvent::operator=(SoCudaEvent&&) noexcept = default;
SoCudaEvent::~SoCudaEvent() = default;

SoCuda::SoCudaError SoCudaEvent::record(const SoCudaStream& stream) {
  return apiCall("SoCudaEvent::record", [&] {
    const Stream queue = Streams::resolved(stream);
    if (!event_ || device_ != queue.device().cudaIndex) event_ = queue.context().makeEvent(true);
    device_ = queue.device().cudaIndex;
    event_->record(queue);
  });
}

SoCuda::SoCudaError SoCudaEvent::synchronize() const {
  return apiCall("SoCudaEvent::synchronize", [&] {
    if (event_) event_->makeWait(hostContext()->stream());
  });
}

bool SoCudaEvent::isDone() const {
  return !apiQuery("SoCudaEvent::isDone", [&] { return event_ && !event_->isDone(); });
}

double SoCudaEvent::getMillisecondsSince(const SoCudaEvent& start) const {
  return apiQuery("SoCudaEvent::getMillisecondsSince", [&] {
    if (!event_ || !start.event_) throw Error("an event has not been recorded");
    if (device_ != start.device_) throw Error("the events are of different devices", ErrorCode::INVALID_CONTEXT);
    for (Event* event : {start.event_.get(), event_.get()}) event->makeWait(hostContext()->stream());
    return event_->millisecondsSince(*start.event_);
  });
}
