#include <inventor_cuda/SoCpuBufferObject.h>

#include "inventor_cuda/buffers/BufferClass.h"
#include "inventor_cuda/buffers/BufferUses.h"
#include "inventor_cuda/core/ApiCall.h"

using namespace inventor_cuda;

SO_BUFFER_SOURCE(SoCpuBufferObject)

SoCpuBufferObject::SoCpuBufferObject() {
  SO_NODE_CONSTRUCTOR(SoCpuBufferObject);
  SO_CUDA_ADD_FIELD(pinned, (FALSE), "Locks its pages, so that copies run at full speed and can overlap other work");
  BufferContents::of(*this)->kind = BufferContents::Kind::HOST;
  BufferContents::of(*this)->wantsPinning = [this] { return pinned.getValue() != FALSE; };
}

SoCpuBufferObject::SoCpuBufferObject(void* memory, std::size_t bytes) : SoCpuBufferObject() {
  setBuffer(memory, bytes);
}

SoCuda::SoCudaError SoCpuBufferObject::setBuffer(void* memory, std::size_t bytes) {
  return setBuffer(unowned(memory), bytes);
}

SoCuda::SoCudaError SoCpuBufferObject::setBuffer(const std::shared_ptr<void>& memory, std::size_t bytes) {
  return apiCall("SoCpuBufferObject::setBuffer", [&] {
    if (bytes > 0) required(static_cast<std::byte*>(memory.get()), "the memory");
    BufferContents::of(*this)->replace([&](Context& home) {
      const auto lent = std::make_shared<LinearMemory>(home, memory.get(), bytes, Place::HOST);
      lent->keep(memory);
      return Store{lent, bytes, 0, true};
    });
  });
}

void* SoCpuBufferObject::map(AccessMode mode, std::size_t start, std::size_t size) {
  return apiQuery("SoCpuBufferObject::map", [&]() -> void* {
    const std::shared_ptr<BufferContents>& contents = BufferContents::of(*this);
    const BufferUses uses({contents}, BufferUses::WORK);
    if (mode != READ_ONLY) contents->requireWritable();
    contents->resolveSize(start, size);
    LinearMemory& memory = *contents->store.memory->linear();
    memory.enter(contents->streamFor({}));
    contents->pointerAccesses.push_back(toAccess(mode));
    contents->holds.add();
    return memory.data() + start;
  });
}

SoCuda::SoCudaError SoCpuBufferObject::unmap() {
  return releasingCall("SoCpuBufferObject::unmap", [contents = BufferContents::of(*this)] {
    BufferUses uses({contents}, BufferUses::RELEASE);
    if (contents->pointerAccesses.empty()) throw Error("the buffer is not mapped to a pointer");
    if (contents->pointerAccesses.back() != Access::READ) uses.wrote(*contents);
    contents->pointerAccesses.pop_back();
    uses.letGo(*contents);
  });
}
