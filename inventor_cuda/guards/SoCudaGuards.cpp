#include <inventor_cuda/SoCudaGuards.h>

#include "interop/DeviceScope.h"
#include "inventor_cuda/buffers/BufferUses.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/devices/DeviceFields.h"

using namespace inventor_cuda;

namespace {

SoCuda::SoCudaError refuseNull(const char* guard, const char* what) {
  return apiCall(guard, [&] { throw Error(std::string(what) + " is null"); });
}

}  // namespace

void SoCudaGuard::hold(const std::function<SoCudaError()>& take, std::function<SoCudaError()> giveBack) {
  if (error_ == SoCuda::SO_CUDA_SUCCESS) error_ = take();
  if (error_ == SoCuda::SO_CUDA_SUCCESS) giveBack_ = std::move(giveBack);
}

void SoCudaGuard::proceed(const std::function<SoCudaError()>& step) {
  if (error_ != SoCuda::SO_CUDA_SUCCESS) return;
  error_ = step();
  if (error_ != SoCuda::SO_CUDA_SUCCESS) release();
}

SoCuda::SoCudaError SoCudaGuard::release(SoCudaError earlier) {
  const SoCudaError own = giveBack_ ? std::exchange(giveBack_, nullptr)() : SoCuda::SO_CUDA_SUCCESS;
  if (error_ == SoCuda::SO_CUDA_SUCCESS) error_ = own;
  return earlier != SoCuda::SO_CUDA_SUCCESS ? earlier : error_;
}

SoCudaMapping::SoCudaMapping(SoBufferObject* source, SoBufferObject* target, SoBufferObject::AccessMode mode,
                             std::size_t start, std::size_t size, SoCudaError earlier)
    : SoCudaGuard(earlier) {
  hold([&] { return source ? source->map(target, mode, start, size) : refuseNull("SoCudaMapping", "the source"); },
       [=] { return source->unmap(target); });
}

SoCudaBufferLock::SoCudaBufferLock(SoBufferObject* buffer, SoBufferObject::AccessMode mode, const SoCudaStream& stream,
                                   SoCudaError earlier)
    : SoCudaGuard(earlier) {
  struct Held {
    std::shared_ptr<BufferContents> contents;
    SoCudaStream keepsStream;
    std::optional<Window> window;
  };
  const auto held = std::make_shared<Held>(Held{buffer ? BufferContents::of(*buffer) : nullptr, stream});
  const Access access = toAccess(mode);
  const auto giveBack = [held, access] {
    const bool wasOpen = held->window.has_value();
    const SoCudaError closed = releasingCall("SoCudaBufferLock", [&] {
      const BufferUses uses({held->contents}, BufferUses::RELEASE);
      if (!held->window) return;
      --held->contents->openWindows;
      std::exchange(held->window, std::nullopt)->close();
    });
    const SoCudaError unlocked =
        releasingCall("SoCudaBufferLock", [&] { unlockContents(held->contents, wasOpen ? access : Access::READ); });
    return closed != SoCuda::SO_CUDA_SUCCESS ? closed : unlocked;
  };
  hold([&] { return buffer ? buffer->lockBuffer() : refuseNull("SoCudaBufferLock", "the buffer"); }, giveBack);
  proceed([&] {
    return apiCall("SoCudaBufferLock", [&] {
      BufferContents& contents = *held->contents;
      const BufferUses uses({held->contents}, BufferUses::WORK);
      if (access != Access::READ) contents.requireWritable();
      const Stream queue = contents.streamFor(stream);
      pointer_ = held->window.emplace(contents.store.memory->open(queue, 0, contents.store.bytes, access)).data();
      ++contents.openWindows;
      size_ = contents.store.bytes;
      pitch_ = contents.store.pitch;
      layout_ = contents.store.layout;
      context_ = contents.contextNode;
      stream_ = queue.handle();
    });
  });
}

SoCudaContextLock::SoCudaContextLock(SoCudaContext* context, SoCudaError earlier)
    : SoCudaGuard(earlier), context_(context) {
  hold([&] { return context ? context->bind() : refuseNull("SoCudaContextLock", "the context"); },
       [=] { return context->unbind(); });
  if (!*this) return;
  driverContext_ = DeviceScope::primaryContext(boundContext()->device().cudaIndex);
  stream_ = boundContext()->stream().handle();
}
