#include <fmt/format.h>
#include <inventor_cuda/SoCudaBufferObject.h>

#include "inventor_cuda/buffers/BufferClass.h"
#include "inventor_cuda/buffers/BufferUses.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/devices/Streams.h"

using namespace inventor_cuda;

SO_BUFFER_SOURCE(SoCudaBufferObject)

SoCudaBufferObject::SoCudaBufferObject() { SO_NODE_CONSTRUCTOR(SoCudaBufferObject); }

void* SoCudaBufferObject::getLocation() {
  return apiQuery("SoCudaBufferObject::getLocation", [&]() -> void* {
    const std::shared_ptr<BufferContents>& contents = BufferContents::of(*this);
    const BufferUses uses({contents}, BufferUses::WORK);
    if (!contents->mapping && !contents->isRefillDue) contents->source = BufferContents::Source::MEMORY;
    contents->store.memory->linear()->enter(contents->context->stream());
    return contents->store.memory->linear()->data();
  });
}

SoCuda::SoCudaError SoCudaBufferObject::setPitchedSize(int width, int height) {
  return apiCall("SoCudaBufferObject::setPitchedSize", [&] {
    BufferContents& contents = *BufferContents::of(*this);
    contents.replace([&](Context& home) {
      if (width < 1 || height < 0)
        throw Error(fmt::format("a pitched buffer cannot have {} x {} samples", width, height));
      constexpr std::int64_t alignment = 512;
      const auto sampleBytes =
          static_cast<std::int64_t>(sizeOf(static_cast<ElementType>(type.getValue()))) * components.getValue();
      const std::int64_t pitch = (width * sampleBytes + alignment - 1) / alignment * alignment;
      const std::size_t bytes = Layout{ElementType::UINT8, {pitch, height, 1}}.byteCount();
      dimensions.setValue(width, height, 1);
      return Store{contents.allocate(home, bytes), bytes, static_cast<std::size_t>(pitch)};
    });
  });
}

SoCuda::SoCudaError SoCudaBufferObject::wrap(void* memory, std::size_t capacity, std::size_t pitch,
                                             const SoCudaStream& writer) {
  return wrap(unowned(memory), capacity, pitch, writer);
}

SoCuda::SoCudaError SoCudaBufferObject::wrap(const std::shared_ptr<void>& memory, std::size_t capacity,
                                             std::size_t pitch, const SoCudaStream& writer) {
  return apiCall("SoCudaBufferObject::wrap", [&] {
    BufferContents::of(*this)->replace([&](Context& home) {
      auto* const bytes = static_cast<std::byte*>(memory.get());
      if (capacity > 0 &&
          (!home.canAddress(&required(bytes, "the memory")) || !home.canAddress(bytes + capacity - 1))) {
        throw Error(fmt::format("these {} bytes are not memory of {}; SoCpuBufferObject wraps the host's", capacity,
                                home.device().name),
                    ErrorCode::INVALID_CONTEXT);
      }
      const Store& present = BufferContents::of(*this)->store;
      const LinearMemory* own = present.memory && !present.isWrapped ? present.memory->linear() : nullptr;
      if (own && !std::less{}(bytes, own->data()) && std::less{}(bytes, own->data() + own->size())) {
        throw Error("this is the buffer's own memory, which wrapping would free");
      }
      const std::optional<Stream> stream = Streams::named(writer);
      if (stream && &stream->context() != &home) {
        throw Error("the stream and the buffer belong to different contexts", ErrorCode::INVALID_CONTEXT);
      }
      const auto lent = std::make_shared<LinearMemory>(home, bytes, capacity, Place::DEVICE);
      lent->keep(memory);
      lent->setProducerStream(stream, Streams::owner(writer));
      return Store{lent, capacity, pitch, true};
    });
  });
}
