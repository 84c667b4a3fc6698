#include "interop/gl/SharedBuffer.h"

#include "interop/gl/Bindings.h"

#include <algorithm>

#include "interop/Tally.h"

namespace inventor_cuda {

bool SharedBuffer::resize(std::size_t bytes, std::size_t room) {
  if (bytes == size_) return true;
  room = std::max(room, bytes);
  if (!isGoodFit(capacity_, room)) {
    unregister();
    size_ = capacity_ = 0;
    const BufferBinding binding(GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, name());
    clearGlErrors();
    glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(room), nullptr, GL_DYNAMIC_DRAW);
    checkGlStorage(room);
    capacity_ = room;
    tally(&Counters::allocations);
  }
  size_ = bytes;
  return false;
}

void SharedBuffer::upload(const void* host) {
  const BufferBinding binding(GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, name());
  glBufferSubData(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(size_), host);
}

}  // namespace inventor_cuda
