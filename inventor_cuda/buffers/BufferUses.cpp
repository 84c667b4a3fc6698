// The maps and locks of SoBufferObject.
#include "inventor_cuda/buffers/BufferUses.h"

#include <algorithm>

#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/devices/DeviceFields.h"

namespace inventor_cuda {

BufferUses::BufferUses(std::vector<std::shared_ptr<BufferContents>> buffers, Purpose purpose)
    : buffers_(std::move(buffers)) {
  // The buffers are locked in the order of their addresses, so that two threads cannot deadlock.
  std::ranges::sort(buffers_);
  buffers_.erase(std::ranges::unique(buffers_).begin(), buffers_.end());
  for (const auto& buffer : buffers_) locks_.emplace_back(buffer->mutex);
  if (purpose == RELEASE) return;

  for (const auto& buffer : buffers_) {
    if (!buffer->node) throw Error("a buffer has been deleted");
    if (isSceneThread()) {
      buffer->applyFields();
    } else if ((buffer->isStale || buffer->isRefillDue) && buffer->holds.count() == 0) {
      throw Error(
          "the buffer is new or its fields have changed: call setSize() or getSize() in the scene's thread first",
          ErrorCode::WRONG_THREAD);
    }
  }
  if (purpose == WORK) enforceRules();
}

void BufferUses::enforceRules() const {
  const std::shared_ptr<Context> bound = boundContext();
  bool hasDeviceBuffer = false;
  bool involvesBound = false;
  for (const auto& buffer : buffers_) {
    buffer->requireFree();
    if (buffer->kind != BufferContents::Kind::DEVICE) continue;
    hasDeviceBuffer = true;
    involvesBound |= buffer->context == bound;
  }
  if (bound && hasDeviceBuffer && !involvesBound) {
    throw Error("the buffer belongs to another context than the one that is bound", ErrorCode::INVALID_CONTEXT);
  }
}

BufferUses::~BufferUses() {
  locks_.clear();
  for (BufferContents* buffer : released_) buffer->holds.drop();
  for (const auto& buffer : changed_) buffer->announce();
}

void BufferUses::letGo(BufferContents& buffer) {
  released_.push_back(&buffer);
  // Changes to the fields that were put off are due now.
  if (buffer.isStale || buffer.isRefillDue) changed(buffer);
}

void BufferUses::wrote(BufferContents& buffer) {
  // A target's writes go to the buffer that it shows. Values that are waiting for a lock's end are still to come.
  if (!buffer.mapping && !buffer.isRefillDue) buffer.source = BufferContents::Source::MEMORY;
  buffer.hasWorkers |= !isSceneThread();
  changed(buffer);
  // Nothing keeps a kernel from writing through a READ_ONLY map, and unmap() would not announce that write.
  if (buffer.mapping && buffer.mapping->access == Access::READ) changed(*buffer.mapping->of);
}

void BufferUses::changed(BufferContents& buffer) {
  std::shared_ptr<BufferContents> shared = buffer.shared_from_this();
  if (std::ranges::find(changed_, shared) == changed_.end()) changed_.push_back(std::move(shared));
}

}  // namespace inventor_cuda

using namespace inventor_cuda;
using Contents = std::shared_ptr<BufferContents>;

namespace {

void show(const Contents& source, const Contents& target, Access access, std::size_t start, std::size_t size) {
  if (source == target) throw Error("a buffer cannot be mapped into itself");
  BufferUses uses({source, target}, BufferUses::WORK);
  if (target->holds.count() > 0) {
    throw Error("the target is locked or in another map; end that first", ErrorCode::LOCKED);
  }
  if (access != Access::READ) source->requireWritable();
  size = source->resolveSize(start, size);

  const Stream stream = target->streamFor({});
  Window window = source->store.memory->open(stream, start, size, access);
  Store shown{std::make_shared<LinearMemory>(stream.context(), window.data(), size, Place::DEVICE), size};
  const Layout& own = target->store.layout;
  shown.layout = own.byteCount() == size ? own : asOneRow(own, size);
  target->mapping = {source, shown.memory, std::move(window), access, std::exchange(target->store, shown)};
  ++source->openWindows;
  source->holds.add();
  target->holds.add();
  uses.changed(*target);
}

void endShowing(const Contents& source, const Contents& target) {
  BufferUses uses({source, target}, BufferUses::RELEASE);
  std::optional<BufferContents::Mapping>& present = target->mapping;
  if (!present || present->of != source) throw Error("this buffer is not mapped into that target");
  if (target->holds.count() > 1)
    throw Error("the target is locked, or mapped in its turn; end that first", ErrorCode::LOCKED);
  source->store.memory->requireReachable();
  // A target that OpenGL has used meanwhile has moved the range into a buffer of OpenGL's.
  if (target->store.memory != present->shown && present->access != Access::READ) {
    copyRows({*present->shown}, target->store.placed(), {target->store.bytes});
  }

  BufferContents::Mapping mapping = std::move(*present);
  present.reset();
  target->store = std::move(mapping.own);
  // This orders the window's stream after all work on the target.
  mapping.shown.reset();
  --source->openWindows;
  uses.letGo(*source);
  uses.letGo(*target);
  uses.changed(*target);
  if (mapping.access != Access::READ) uses.wrote(*source);
  mapping.window.close();
}

}  // namespace

void inventor_cuda::lockContents(const Contents& buffer) {
  buffer->userLock.lock();
  try {
    const BufferUses uses({buffer}, BufferUses::QUERY);
    buffer->holds.add();
  } catch (...) {
    buffer->userLock.unlock();
    throw;
  }
}

void inventor_cuda::unlockContents(const Contents& buffer, Access access) {
  BufferUses uses({buffer}, BufferUses::RELEASE);
  if (!buffer->userLock.isHeldHere()) throw Error("this thread has not locked the buffer");
  if (access != Access::READ) uses.wrote(*buffer);
  uses.letGo(*buffer);
  buffer->userLock.unlock();
}

SoCuda::SoCudaError SoBufferObject::map(SoBufferObject* target, AccessMode mode, std::size_t start, std::size_t size) {
  return apiCall("SoBufferObject::map",
                 [&] { show(contents_, required(target, "the target").contents_, toAccess(mode), start, size); });
}

SoCuda::SoCudaError SoBufferObject::unmap(SoBufferObject* target) {
  // The pointers are copied, since this call may delete either node.
  return releasingCall("SoBufferObject::unmap",
                       [&] { endShowing(Contents(contents_), Contents(required(target, "the target").contents_)); });
}

SoCuda::SoCudaError SoBufferObject::lockBuffer() {
  return apiCall("SoBufferObject::lockBuffer", [&] { lockContents(contents_); });
}

SoCuda::SoCudaError SoBufferObject::unlockBuffer() {
  return releasingCall("SoBufferObject::unlockBuffer",
                       [&] { unlockContents(Contents(contents_), Access::READ_WRITE); });
}
