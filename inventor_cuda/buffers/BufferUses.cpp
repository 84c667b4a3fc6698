#include "inventor_cuda/buffers/BufferUses.h"

#include <algorithm>

#include "inventor_cuda/devices/DeviceFields.h"

namespace inventor_cuda {

BufferUses::BufferUses(std::vector<std::shared_ptr<BufferContents>> buffers, Purpose purpose)
    : buffers_(std::move(buffers)) {
  // In the order of their addresses, so that two threads cannot wait for each other.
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
  // Nothing keeps a kernel from writing through a READ_ONLY map, and unmap() would not tell.
  if (buffer.mapping && buffer.mapping->access == Access::READ) changed(*buffer.mapping->of);
}

void BufferUses::changed(BufferContents& buffer) {
  std::shared_ptr<BufferContents> shared = buffer.shared_from_this();
  if (std::ranges::find(changed_, shared) == changed_.end()) changed_.push_back(std::move(shared));
}

}  // namespace inventor_cuda
