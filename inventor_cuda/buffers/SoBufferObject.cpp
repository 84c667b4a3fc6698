// The buffer as a node. Its fills and copies are in BufferTransfers.cpp, and its maps and locks in BufferMaps.cpp.
#include <Inventor/misc/SoNotification.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "interop/Text.h"
#include "inventor_cuda/buffers/BufferUses.h"
#include "inventor_cuda/core/ApiCall.h"
#include "inventor_cuda/core/FieldList.h"
#include "inventor_cuda/core/Numbers.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/devices/DeviceFields.h"

using namespace inventor_cuda;
using Source = BufferContents::Source;

namespace {

/// Coin writes too few digits for some doubles, and cannot read NaN or infinity at all.
bool valuesSurviveAsText(SoBufferObject& node) {
  if (!std::ranges::all_of(numbersIn(node.values), [](double number) { return std::isfinite(number); })) return false;
  SbString text;
  node.values.get(text);
  SoMFDouble readBack;
  const auto type = static_cast<ElementType>(node.type.getValue());
  return readBack.set(text.getString()) &&
         toElements(numbersIn(readBack), type) == toElements(numbersIn(node.values), type);
}

const Store& ownStoreOf(const BufferContents& contents) {
  return contents.mapping ? contents.mapping->own : contents.store;
}

/// What a file or a copy has to keep: all bytes, but for the gaps between rows.
Rows keptRows(const Store& store) { return store.pitch > 0 ? store.rows() : Rows{store.bytes}; }

/// While it lives, `words` stands in for `values`, and nobody is notified.
class WordsForSaving {
 public:
  explicit WordsForSaving(SoBufferObject& node) : node_(&node), hadNoValues_(node.values.isDefault()) {
    enableNotify(FALSE);
  }
  WordsForSaving(const WordsForSaving&) = delete;
  WordsForSaving& operator=(const WordsForSaving&) = delete;
  ~WordsForSaving() {
    emptyQuietly(node_->words);
    node_->wordPadding = 0;
    node_->wordPadding.setDefault(TRUE);
    node_->values.setDefault(hadNoValues_);
    enableNotify(TRUE);
  }

  void fill(const Store& store) const {
    const Rows rows = keptRows(store);
    const std::size_t bytes = rows.bytes * rows.count;
    const std::size_t count = (bytes + 3) / 4;
    if (count > INT_MAX) throw Error(concat("its ", bytesToText(bytes), " are too many for a scene file"));
    std::vector<std::uint32_t> words(count);
    readRows(words.data(), store.placed(), rows);
    if (count > 0) node_->words.setValues(0, static_cast<int>(count), words.data());
    if (4 * count != bytes) node_->wordPadding = static_cast<int>(4 * count - bytes);
    node_->values.setDefault(TRUE);
  }

 private:
  void enableNotify(SbBool isOn) const {
    node_->words.enableNotify(isOn);
    node_->wordPadding.enableNotify(isOn);
  }

  SoBufferObject* node_;
  SbBool hadNoValues_;
};

}  // namespace

SO_CUDA_NODE_ABSTRACT_SOURCE(SoBufferObject, SoCudaNode)

SoBufferObject::SoBufferObject() : contents_(std::make_shared<BufferContents>(*this)) {
  SO_NODE_CONSTRUCTOR(SoBufferObject);
  SO_NODE_ADD_FIELD(type, (FLOAT));
  SO_NODE_ADD_FIELD(dimensions, (0, 0, 0));
  SO_NODE_ADD_FIELD(components, (1));
  SO_NODE_ADD_EMPTY_MFIELD(values);
  SO_NODE_ADD_EMPTY_MFIELD(words);
  SO_NODE_ADD_FIELD(wordPadding, (0));
  defineTypeEnum(type);
  SoCudaContext* bound = SoCudaContext::getCurrent();
  if (bound && !OpenContext::standsForDefault(*bound)) context = bound;
}

SoBufferObject::~SoBufferObject() {
  const std::scoped_lock lock(contents_->mutex);
  contents_->node = nullptr;
  contents_->store = {};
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
  const SoField* changed = list->getLastField();
  if (changed != &matrix) {
    const std::scoped_lock lock(contents_->mutex);
    if (changed == &values || (changed == &words && words.getNum() > 0)) {
      if (changed == &values) emptyQuietly(words);
      contents_->source = changed == &values ? Source::VALUES : Source::WORDS;
      contents_->isRefillDue = true;
      invalidate();
    }
    // A touch() may follow changes to `values` that notified nobody.
    contents_->isStale |= changed || (contents_->source == Source::VALUES && values.getNum() > 0);
  }
  SoCudaNode::notify(list);
}

void SoBufferObject::compute(Evaluation& run) const {
  const std::scoped_lock lock(contents_->mutex);
  contents_->applyFields();
  const Store& store = contents_->store;
  const Stream stream = run.stream();
  const auto capacity =
      static_cast<std::int64_t>(store.isFixed() ? store.memory->size() / store.layout.sampleBytes() : 0);

  // Kernels read dense rows, 16 bytes at a time. A target's memory may go at any time, in any thread.
  LinearMemory* const linear = store.memory->linear();
  const bool hasGaps = store.pitch > store.rows().bytes && store.rows().count > 1;
  if (linear && linear->isAddressableIn(stream.context()) && !hasGaps && !contents_->mapping &&
      reinterpret_cast<std::uintptr_t>(linear->data()) % 16 == 0) {
    linear->enter(stream);
    return run.adopt({linear->data(), store.layout}, capacity);
  }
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
      throw Error(concat(bytes, " bytes do not fit into the ", next.memory->size(), " that are wrapped"));
    }
    if (!next.isWrapped && (!next.memory || next.pitch > 0 || bytes != next.bytes))
      next = {contents_->allocate(home, bytes)};
    next.bytes = bytes;
    const Layout described{static_cast<ElementType>(type.getValue()), toDimensions(dimensions.getValue()),
                           components.getValue()};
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

void SoBufferObject::write(SoWriteAction* action) {
  if (action->getOutput()->getStage() != SoOutput::WRITE) return SoCudaNode::write(action);
  const std::scoped_lock lock(contents_->mutex);
  const Source source = contents_->source;
  if (source == Source::WORDS || (source == Source::VALUES && valuesSurviveAsText(*this)))
    return SoCudaNode::write(action);
  // With a mistake in the fields, what is in the memory is saved all the same.
  if (!getOutput() && source == Source::VALUES) return SoCudaNode::write(action);
  const WordsForSaving transport(*this);
  succeeds(describe(*this), [&] { transport.fill(ownStoreOf(*contents_)); });
  SoCudaNode::write(action);
}

void SoBufferObject::copyContents(const SoFieldContainer* from, SbBool copyConnections) {
  SoCudaNode::copyContents(from, copyConnections);
  BufferContents& original = *static_cast<const SoBufferObject*>(from)->contents_;
  const std::scoped_lock lock(contents_->mutex, original.mutex);
  contents_->source = original.source;
  contents_->isStale = true;
  invalidate();
  if (original.source != Source::MEMORY) return;
  succeeds(describe(*this), [&] {
    const Store& store = ownStoreOf(original);
    const Rows rows = keptRows(store);
    contents_->store = {contents_->allocate(*original.context, rows.bytes * rows.count), rows.bytes * rows.count};
    copyRows({*contents_->store.memory, 0, rows.bytes}, store.placed(), rows);
  });
}
