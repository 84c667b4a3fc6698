// The buffer as a node. Its fills and copies are in BufferTransfers.cpp, its maps and locks in BufferUses.cpp, and
// saving and copying the node in BufferSaving.cpp.
#include <Inventor/misc/SoNotification.h>
#include <fmt/format.h>

#include <algorithm>

#include "inventor_cuda/buffers/BufferUses.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/core/FieldList.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/devices/DeviceFields.h"

using namespace inventor_cuda;

SO_CUDA_NODE_ABSTRACT_SOURCE(SoBufferObject, SoCudaNode)

SoBufferObject::SoBufferObject() : contents_(std::make_shared<BufferContents>(*this)) {
  SO_NODE_CONSTRUCTOR(SoBufferObject);
  SO_CUDA_ADD_FIELD(type, (FLOAT), "The type of its elements");
  SO_CUDA_ADD_FIELD(dimensions, (0, 0, 0),
                    "Its size; 0 0 0 means one row of as many samples as there are contents for");
  SO_CUDA_ADD_FIELD(components, (1), "The values in a sample");
  SO_CUDA_ADD_LIST(values, "Replace the contents: a number for each element, two for a complex one, or none for zeros");
  SO_CUDA_ADD_LIST(words, "The contents in a saved scene, as little-endian words");
  SO_CUDA_ADD_FIELD(wordPadding, (0), "How many bytes of the last word are not contents");
  defineTypeEnum(type);
  SoCudaContext* bound = SoCudaContext::getCurrent();
  if (bound && !OpenContext::standsForDefault(*bound)) context = bound;
}

SoBufferObject::~SoBufferObject() {
  const std::scoped_lock lock(contents_->mutex);
  contents_->node = nullptr;
  contents_->store = {};
  contents_->published.reset();
  if (contents_->contextNode) contents_->contextNode->unref();
}

void SoBufferObject::destroy() {
  if (!contents_->holds.keep(*this)) SoCudaNode::destroy();
}

SbBool SoBufferObject::readInstance(SoInput* in, unsigned short flags) {
  // A file means the same whatever context is bound while it is read.
  context = nullptr;
  context.setDefault(TRUE);
  return SoCudaNode::readInstance(in, flags);
}

void SoBufferObject::notify(SoNotList* list) {
  contents_->noticeChange(list->getLastField());
  SoCudaNode::notify(list);
}

void SoBufferObject::compute(Evaluation& run) const {
  const std::scoped_lock lock(contents_->mutex);
  contents_->applyFields();
  const Store& store = contents_->store;
  const Stream stream = run.stream();
  const auto capacity =
      static_cast<std::int64_t>(store.isFixed() ? store.memory->size() / store.layout.sampleBytes() : 0);

  // The memory is used in place only if that is safe. Kernels read dense rows, 16 bytes at a time. The memory of a
  // map's target may go at any time, and another thread could write between two of the scene's reads.
  LinearMemory* const linear = store.memory->linear();
  const bool hasGaps = store.pitch > store.rows().bytes && store.rows().count > 1;
  if (linear && linear->isAddressableIn(stream.context()) && !hasGaps && !contents_->mapping &&
      !contents_->hasWorkers && reinterpret_cast<std::uintptr_t>(linear->data()) % 16 == 0) {
    linear->enter(stream);
    contents_->published = store.memory;
    run.adopt({linear->data(), store.layout}, capacity);
    return Memo::of(*this).ownResult().setProducerStream([this] { return contents_->published; });
  }
  contents_->published.reset();
  LinearMemory packed(stream.context(), run.output(store.layout, capacity).data, store.layout.byteCount(),
                      Place::DEVICE);
  copyRows({packed, 0, store.rows().bytes}, store.placed(), store.rows());
}

bool SoBufferObject::setSize(std::size_t bytes) {
  const auto resized = [&](Context& home) {
    Store next = contents_->store;
    if (next.isWrapped && next.pitch > 0)
      throw Error("the size of pitched memory that is wrapped follows from `dimensions`");
    if (next.isWrapped && bytes > next.memory->size()) {
      throw Error(fmt::format("{} bytes do not fit into the {} that are wrapped", bytes, next.memory->size()));
    }
    if (!next.isWrapped && (!next.memory || next.pitch > 0 || bytes != next.bytes))
      next = {contents_->allocate(home, bytes)};
    next.bytes = bytes;
    const Layout described = uncheckedLayoutIn(*this);
    const auto [width, height, depth] = described.dimensions;
    const long double describedBytes = static_cast<long double>(described.sampleBytes()) * width * height * depth;
    if (std::min({width, height, depth}) < 0 || describedBytes != bytes) dimensions.setValue(0, 0, 0);
    return next;
  };
  return apiCall("SoBufferObject::setSize", [&] { contents_->replace(resized); }) == SoCuda::SO_CUDA_SUCCESS;
}

SoCuda::SoCudaError SoBufferObject::clearInstance() {
  return releasingCall("SoBufferObject::clearInstance", [&] {
    contents_->replace([&](Context& home) {
      dimensions.setValue(0, 0, 0);
      return Store{contents_->allocate(home, 0)};
    });
  });
}

std::size_t SoBufferObject::getSize() const {
  return apiQuery("SoBufferObject::getSize", [&] {
    const BufferUses uses({contents_}, BufferUses::QUERY);
    return contents_->store.bytes;
  });
}

std::size_t SoBufferObject::getPitch() const {
  return apiQuery("SoBufferObject::getPitch", [&] {
    const BufferUses uses({contents_}, BufferUses::QUERY);
    return contents_->store.pitch;
  });
}

SoCudaContext* SoBufferObject::getContext() const {
  return apiQuery("SoBufferObject::getContext", [&] {
    const BufferUses uses({contents_}, BufferUses::QUERY);
    return contents_->contextNode;
  });
}

SoBufferObject* SoBufferObject::createInstance() const {
  return apiQuery("SoBufferObject::createInstance", [&] {
    requireSceneThread("making a node");
    auto* const made = static_cast<SoBufferObject*>(getTypeId().createInstance());
    const std::array<const SoField*, 5> contents{&dimensions, &values, &words, &wordPadding, &matrix};
    for (const auto& [name, field] : fieldsOf(*this)) {
      if (std::ranges::find(contents, field) != contents.end()) continue;
      made->getField(name)->copyFrom(*field);
      made->getField(name)->setDefault(field->isDefault());
    }
    return made;
  });
}
