#include "inventor_cuda/buffers/BufferContents.h"

#include <fmt/format.h>

#include "algorithms/fill/Fill.h"
#include "interop/HostContext.h"
#include "interop/gl/GlMemory.h"
#include "inventor_cuda/devices/Streams.h"

namespace inventor_cuda {

Rows Store::rows() const {
  if (pitch == 0) return {layout.byteCount()};
  return {layout.sampleBytes() * layout.dimensions[0],
          static_cast<std::size_t>(layout.dimensions[1] * layout.dimensions[2])};
}

Layout asOneRow(Layout layout, std::size_t bytes) {
  layout.dimensions = {static_cast<std::int64_t>(bytes / layout.sampleBytes()), 1, 1};
  return layout;
}

void fillRows(Stream stream, Placed place, Rows rows, std::span<const std::byte> pattern) {
  const bool keepsGaps = place.pitch > rows.bytes;
  Window window =
      place.memory.open(stream, place.offset, rows.span(place.pitch), keepsGaps ? Access::READ_WRITE : Access::WRITE);
  const auto toSigned = [](std::size_t size) { return static_cast<std::int64_t>(size); };
  algorithms::fill(stream, {window.data(), toSigned(rows.bytes), toSigned(rows.count), toSigned(place.pitch)}, pattern);
  window.close();
}

Access toAccess(SoBufferObject::AccessMode mode) {
  static_assert(SoBufferObject::SET == static_cast<int>(Access::WRITE));
  return static_cast<Access>(mode);
}

void BufferContents::requireFree() const {
  const auto behind = [](const auto& map) { return map ? map->of.get() : nullptr; };
  for (const BufferContents* shown = this; shown; shown = behind(shown->mapping)) {
    if (shown->userLock.isHeldElsewhere()) throw Error("another thread has locked the buffer", ErrorCode::LOCKED);
  }
  if (kind == Kind::DEVICE && context && context->binding().isHeldElsewhere()) {
    throw Error("another thread has the buffer's context bound; bind() waits for it", ErrorCode::INVALID_CONTEXT);
  }
}

void BufferContents::requireRange(std::size_t offset, std::size_t pitch, Rows rows) const {
  if (pitch < rows.bytes)
    throw Error(fmt::format("the pitch, {} bytes, is smaller than the row of {}", pitch, rows.bytes));
  const std::size_t size = store.bytes;
  const bool fits =
      offset <= size &&
      (rows.isEmpty() || (rows.bytes <= size - offset && rows.count - 1 <= (size - offset - rows.bytes) / pitch));
  if (fits) return;
  throw Error(fmt::format("{}{} bytes at offset {} do not fit into the buffer's {}",
                          rows.count == 1 ? "" : fmt::format("{} rows, {} bytes apart, of ", rows.count, pitch),
                          rows.bytes, offset, size));
}

void BufferContents::requireWritable() const {
  if (mapping && mapping->access == Access::READ)
    throw Error("the buffer shows another that is mapped READ_ONLY", ErrorCode::LOCKED);
}

std::size_t BufferContents::resolveSize(std::size_t offset, std::size_t size) const {
  if (size == SO_BUFFER_SIZE_ALL) size = store.bytes - std::min(offset, store.bytes);
  requireRange(offset, size, {size});
  return size;
}

Stream BufferContents::streamFor(const SoCudaStream& given) const {
  const std::optional<Stream> named = Streams::named(given);
  if (kind == Kind::HOST) {
    if (named) named->synchronize();
    return hostContext()->stream();
  }
  if (named && &named->context() != context.get()) {
    throw Error("the stream and the buffer belong to different contexts", ErrorCode::INVALID_CONTEXT);
  }
  return named.value_or(context->stream());
}

bool BufferContents::isInReach() {
  const std::scoped_lock guard(mutex);
  const auto* gl = dynamic_cast<const GlMemory*>(store.memory.get());
  return gl && gl->isReachable() && openWindows == 0;
}

void BufferContents::announce() {
  if (!isSceneThread() && isAnnounced_.exchange(true)) return;
  runOnSceneThread([self = weak_from_this().lock()] {
    self->isAnnounced_ = false;
    if (!self->node) return;
    self->node->touch();
    // The array is copied now, since a scene may ask for it when the buffer's OpenGL context is not current.
    if (self->node && self->kind == Kind::GL && self->node->getRefCount() > 1 && self->isInReach())
      self->node->getOutput();
  });
}

}  // namespace inventor_cuda
