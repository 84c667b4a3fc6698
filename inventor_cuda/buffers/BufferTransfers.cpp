// The fills and copies of SoBufferObject.
#include <fmt/format.h>

#include <algorithm>

#include "algorithms/fill/Fill.h"
#include "interop/HostContext.h"
#include "inventor_cuda/buffers/BufferUses.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/devices/Streams.h"

using namespace inventor_cuda;
using Contents = std::shared_ptr<BufferContents>;

namespace {

/// No pitch means one row, whose width may be SO_BUFFER_SIZE_ALL.
struct Rectangle {
  std::size_t offset = 0;
  std::optional<std::size_t> pitch;
  std::size_t width = 0;
  std::size_t height = 1;
};

void checkAlignment(std::size_t valueSize, std::size_t bytes, const char* what) {
  const std::size_t alignment = std::min<std::size_t>(valueSize & -valueSize, 4);
  if (bytes % alignment != 0) {
    throw Error(fmt::format("the {}, {} bytes, is misaligned: a value of {} bytes needs a multiple of {}", what, bytes,
                            valueSize, alignment));
  }
}

void fill(const Contents& buffer, const void* value, std::size_t valueSize, Rectangle area, const SoCudaStream& given) {
  const auto* const pattern = &required(static_cast<const std::byte*>(value), "the value");
  if (valueSize < 1 || valueSize > algorithms::maxPatternBytes) {
    throw Error(fmt::format("a value has 1 to {} bytes, not {}", algorithms::maxPatternBytes, valueSize));
  }
  BufferUses uses({buffer}, BufferUses::WORK);
  buffer->requireWritable();
  if (!area.pitch && area.width == SO_BUFFER_SIZE_ALL)
    area.width = buffer->resolveSize(area.offset, area.width) / valueSize;
  if (area.width > SIZE_MAX / valueSize) throw Error(fmt::format("{} values do not fit into any buffer", area.width));
  const Rows rows{area.width * valueSize, area.height};
  const std::size_t pitch = area.pitch.value_or(rows.bytes);
  checkAlignment(valueSize, area.offset, "offset");
  checkAlignment(valueSize, pitch, "pitch");
  buffer->requireRange(area.offset, pitch, rows);
  const Stream stream = buffer->streamFor(given);
  if (rows.isEmpty()) return;

  fillRows(stream, {*buffer->store.memory, area.offset, pitch}, rows, {pattern, valueSize});
  uses.wrote(*buffer);
}

void requireStreamOfEither(Stream stream, const BufferContents& to, const BufferContents& from) {
  const auto isOnHost = [](const BufferContents& buffer) { return buffer.kind == BufferContents::Kind::HOST; };
  const auto owns = [&](const BufferContents& buffer) {
    return !isOnHost(buffer) && buffer.context.get() == &stream.context();
  };
  if (!owns(to) && !owns(from) && !(isOnHost(to) && isOnHost(from))) {
    throw Error("the stream and the buffers belong to different contexts", ErrorCode::INVALID_CONTEXT);
  }
}

/// Without a stream, this returns only when any host memory in the copy may be used again.
void copyBetween(const Contents& to, Rectangle target, const SoBufferObject* source, Rectangle area,
                 const SoCudaStream* given) {
  const Contents& from = BufferContents::of(required(source, "the source"));
  BufferUses uses({to, from}, BufferUses::WORK);
  to->requireWritable();
  const Rows rows{area.pitch ? area.width : from->resolveSize(area.offset, area.width), area.height};
  const Placed destination{*to->store.memory, target.offset, target.pitch.value_or(rows.bytes)};
  const Placed origin{*from->store.memory, area.offset, area.pitch.value_or(rows.bytes)};
  from->requireRange(origin.offset, origin.pitch, rows);
  to->requireRange(destination.offset, destination.pitch, rows);
  const std::optional<Stream> stream = given ? Streams::named(*given) : std::nullopt;
  if (stream) requireStreamOfEither(*stream, *to, *from);
  if (rows.isEmpty()) return;

  copyRows(destination, origin, rows, stream);
  uses.wrote(*to);
  for (Memory* memory : {&destination.memory, &origin.memory}) {
    if (!given && memory->linear() && memory->linear()->isOnHost()) memory->linear()->enter(hostContext()->stream());
  }
}

}  // namespace

SoCuda::SoCudaError SoBufferObject::memset(const void* value, std::size_t valueSize, std::size_t offset,
                                           std::size_t count) {
  return apiCall("SoBufferObject::memset", [&] { fill(contents_, value, valueSize, {offset, {}, count}, {}); });
}

SoCuda::SoCudaError SoBufferObject::memsetAsync(const void* value, std::size_t valueSize, std::size_t offset,
                                                std::size_t count, const SoCudaStream& stream) {
  return apiCall("SoBufferObject::memsetAsync",
                 [&] { fill(contents_, value, valueSize, {offset, {}, count}, stream); });
}

SoCuda::SoCudaError SoBufferObject::memset2DAsync(const void* value, std::size_t valueSize, std::size_t offset,
                                                  std::size_t pitch, std::size_t width, std::size_t height,
                                                  const SoCudaStream& stream) {
  return apiCall("SoBufferObject::memset2DAsync",
                 [&] { fill(contents_, value, valueSize, {offset, pitch, width, height}, stream); });
}

SoCuda::SoCudaError SoBufferObject::memcpy(const SoBufferObject* source, std::size_t destOffset,
                                           std::size_t sourceOffset, std::size_t size) {
  return apiCall("SoBufferObject::memcpy",
                 [&] { copyBetween(contents_, {destOffset}, source, {sourceOffset, {}, size}, nullptr); });
}

SoCuda::SoCudaError SoBufferObject::memcpyAsync(const SoBufferObject* source, std::size_t destOffset,
                                                std::size_t sourceOffset, std::size_t size,
                                                const SoCudaStream& stream) {
  return apiCall("SoBufferObject::memcpyAsync",
                 [&] { copyBetween(contents_, {destOffset}, source, {sourceOffset, {}, size}, &stream); });
}

SoCuda::SoCudaError SoBufferObject::memcpy2DAsync(const SoBufferObject* source, std::size_t destOffset,
                                                  std::size_t destPitch, std::size_t sourceOffset,
                                                  std::size_t sourcePitch, std::size_t rowBytes, std::size_t rows,
                                                  const SoCudaStream& stream) {
  return apiCall("SoBufferObject::memcpy2DAsync", [&] {
    copyBetween(contents_, {destOffset, destPitch}, source, {sourceOffset, sourcePitch, rowBytes, rows}, &stream);
  });
}

bool SoBufferObject::copyFromHost(const void* host, std::size_t bytes, std::size_t offset) {
  return apiCall("SoBufferObject::copyFromHost", [&] {
           BufferUses uses({contents_}, BufferUses::WORK);
           contents_->requireWritable();
           const Store& store = contents_->store;
           const std::size_t rowBytes = store.pitch > 0 ? store.rows().bytes : 0;
           if (rowBytes > 0 && (offset % rowBytes != 0 || bytes % rowBytes != 0)) {
             throw Error(fmt::format("a pitched buffer takes whole rows, of {} bytes each", rowBytes));
           }
           const Rows rows = rowBytes > 0 ? Rows{rowBytes, bytes / rowBytes} : Rows{bytes};
           if (rowBytes > 0) offset = std::min(offset / rowBytes, store.bytes) * store.pitch;
           contents_->requireRange(offset, std::max(store.pitch, rows.bytes), rows);
           if (bytes == 0) return;
           writeRows(store.placed(offset), &required(static_cast<const std::byte*>(host), "the host's memory"), rows);
           uses.wrote(*contents_);
         }) == SoCuda::SO_CUDA_SUCCESS;
}
