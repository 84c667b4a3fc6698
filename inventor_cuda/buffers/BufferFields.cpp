// The part of BufferContents that reads the node's fields, and so runs in the scene's thread.
#include <fmt/format.h>

#include "interop/HostContext.h"
#include "interop/Text.h"
#include "interop/gl/GlMemory.h"
#include "inventor_cuda/buffers/BufferContents.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Numbers.h"
#include "inventor_cuda/devices/DeviceFields.h"

namespace inventor_cuda {
namespace {

using enum BufferContents::Source;

constexpr std::size_t wordBytes = sizeof(std::uint32_t);
constexpr std::array zero{std::byte{0}};

bool hasImpliedSize(const SoBufferObject& node) { return node.dimensions.getValue() == SbVec3i32(0, 0, 0); }

Layout layoutIn(const SoBufferObject& node) {
  return readLayout(static_cast<ElementType>(node.type.getValue()), node.dimensions, readComponents(node.components));
}

std::size_t bytesInWords(const SoBufferObject& node) {
  const int padding = node.wordPadding.getValue();
  if (padding < 0 || padding > 3) throw FieldError(node.wordPadding, "it is from 0 to 3");
  return node.words.getNum() * wordBytes - padding;
}

void checkValues(const SoBufferObject& node, const Layout& layout) {
  const std::int64_t numbers = layout.elementCount() * numbersPerElement(layout.type);
  if (node.values.getNum() == 0 || node.values.getNum() == numbers) return;
  throw FieldError(node.values,
                   fmt::format("there are {} numbers, and {} samples of {} x {} take {}", node.values.getNum(),
                               toText(layout.dimensions), layout.components, nameOf(layout.type), numbers));
}

void checkFit(const SoBufferObject& node, const Store& store) {
  const Rows rows = store.rows();
  const std::size_t capacity = store.memory->size();
  if (store.pitch > 0 && rows.bytes > store.pitch) {
    throw FieldError(node.dimensions,
                     fmt::format("the pitch, {} bytes, is smaller than the row of {}", store.pitch, rows.bytes));
  }
  if ((store.pitch > 0 && rows.count > capacity / store.pitch + 1) || rows.span(store.pitch) > capacity ||
      store.bytes > capacity) {
    throw FieldError(node.dimensions, fmt::format("{} samples do not fit into the memory's {} bytes",
                                                  toText(store.layout.dimensions), capacity));
  }
}

}  // namespace

Layout uncheckedLayoutIn(const SoBufferObject& node) {
  return {static_cast<ElementType>(node.type.getValue()), toDimensions(node.dimensions.getValue()),
          node.components.getValue()};
}

void emptyQuietly(SoMField& field) {
  const SbBool notified = field.enableNotify(FALSE);
  field.setNum(0);
  field.setDefault(TRUE);
  field.enableNotify(notified);
}

BufferContents::Home BufferContents::readHome() {
  requireValidFields(*node);
  if (node->context.getValue())
    return {contextIn(node->context), static_cast<SoCudaContext*>(node->context.getValue())};
  if (!defaultContext_) defaultContext_ = defaultContext();
  return {defaultContext_, &OpenContext::nodeForDefault(defaultContext_)};
}

Place BufferContents::wantedPlace() const {
  if (kind != Kind::HOST) return Place::DEVICE;
  return wantsPinning() ? Place::PINNED : Place::HOST;
}

std::shared_ptr<Memory> BufferContents::allocate(Context& home, std::size_t bytes) const {
  if (bytes > INT64_MAX) throw OutOfMemory(home.device().name, bytes, home.freeMemory());
  std::shared_ptr<Memory> memory = store.memory;
  // The buffer is resized in place, since the application knows it by its OpenGL name.
  if (auto* gl = dynamic_cast<GlMemory*>(memory.get()); gl && !store.isWrapped) {
    gl->resize(bytes, glUsage);
  } else {
    memory = std::make_shared<LinearMemory>(home, bytes, wantedPlace());
  }
  const Stream stream = kind == Kind::HOST ? hostContext()->stream() : home.stream();
  Window window = memory->open(stream, 0, bytes, Access::WRITE);
  stream.context().zero(stream.handle(), window.data(), bytes);
  window.close();
  return memory;
}

/// The same memory, with the size and the layout that the fields ask for.
Store BufferContents::describedBy(const Store& present) const {
  if (source != MEMORY && node->wordPadding.getValue() == lostContents && node->values.getNum() == 0) {
    throw FieldError(node->wordPadding,
                     "the contents could not be read when this scene was saved; set it to 0 for zeros");
  }
  Store next = present;
  next.layout = layoutIn(*node);
  std::size_t bytes = next.layout.byteCount();
  if (hasImpliedSize(*node) && next.pitch > 0) {
    next.layout.dimensions = {static_cast<std::int64_t>(next.pitch / next.layout.sampleBytes()),
                              static_cast<std::int64_t>(next.bytes / next.pitch), 1};
  } else if (hasImpliedSize(*node)) {
    const std::size_t inValues = node->values.getNum() * sizeOf(next.layout.type) / numbersPerElement(next.layout.type);
    bytes = source == VALUES ? inValues : source == WORDS ? bytesInWords(*node) : present.bytes;
    next.layout = asOneRow(next.layout, bytes);
  }
  if (next.pitch == 0) next.bytes = bytes;
  if (source == VALUES) checkValues(*node, next.layout);
  if (const std::size_t needed = next.pitch > 0 ? next.layout.byteCount() : bytes;
      source == WORDS && static_cast<std::size_t>(node->words.getNum()) != (needed + wordBytes - 1) / wordBytes) {
    throw FieldError(node->words,
                     fmt::format("there are {} words, and the array takes {} bytes", node->words.getNum(), needed));
  }
  if (next.isFixed()) checkFit(*node, next);
  return next;
}

void BufferContents::moveTo(Context& home, Store& next) const {
  const LinearMemory* old = next.memory->linear();
  if (!old || (old->place() == wantedPlace() && (old->place() == Place::HOST || &old->context() == &home))) return;
  if (next.isWrapped) {
    if (kind == Kind::HOST) return;
    throw FieldError(node->context, "the application's memory stays in the context that it was wrapped in",
                     ErrorCode::INVALID_CONTEXT);
  }
  const auto moved = std::make_shared<LinearMemory>(home, old->size(), wantedPlace());
  copyRows({*moved}, {*next.memory}, {old->size()});
  next.memory = moved;
}

void BufferContents::fillFromFields(const Store& next) const {
  if (source == WORDS)
    return writeRows(next.placed(), node->words.getValues(0), next.pitch > 0 ? next.rows() : Rows{next.bytes});
  if (node->values.getNum() > 0)
    return writeRows(next.placed(), toElements(numbersIn(node->values), next.layout.type).data(), next.rows());
  if (next.memory == store.memory) fillRows(streamFor({}), next.placed(), next.rows(), zero);
}

void BufferContents::settle(Home home, Store next) {
  home.node->ref();
  if (SoCudaContext* old = std::exchange(contextNode, home.node)) old->unref();
  store = std::move(next);
  context = std::move(home.context);
  applied_ = uncheckedLayoutIn(*node);
  isStale = isRefillDue = wasTouched = false;
}

void BufferContents::noticeChange(const SoField* field) {
  const std::scoped_lock guard(mutex);
  if (field == &node->values || (field == &node->words && node->words.getNum() > 0)) {
    if (field == &node->values) emptyQuietly(node->words);
    source = field == &node->values ? VALUES : WORDS;
    isRefillDue = true;
    node->invalidate();
  } else if (field == &node->type || field == &node->dimensions || field == &node->components) {
    isStale |= field->isConnected() || uncheckedLayoutIn(*node) != applied_;
  } else if (field != &node->matrix) {
    (field ? isStale : wasTouched) = true;
  }
}

void BufferContents::applyFields() {
  if (holds.count() > 0) {
    // A new layout for the same bytes moves no memory, and so need not wait for the lock or the map to end.
    const Layout layout = layoutIn(*node);
    if (store.pitch == 0 && hasImpliedSize(*node)) store.layout = asOneRow(layout, store.bytes);
    if (store.pitch == 0 && !hasImpliedSize(*node) && layout.byteCount() == store.bytes) store.layout = layout;
    return;
  }
  Home home = readHome();
  Store next = describedBy(store);
  const bool refills = source != MEMORY && (isStale || isRefillDue || (wasTouched && node->values.getNum() > 0) ||
                                            next.layout != store.layout);
  // The old memory is freed only after the new is allocated, so that running out of memory loses nothing.
  if (!next.memory || (!next.isFixed() && next.bytes != store.bytes)) {
    next.memory = blaming(node->dimensions, [&] { return allocate(*home.context, next.bytes); });
  } else {
    moveTo(*home.context, next);
  }
  if (refills) fillFromFields(next);
  // The fields may be set back before the node is asked again, and then look unchanged.
  if (refills || next.memory != store.memory || next.bytes != store.bytes) node->invalidate();
  if (source == WORDS) {
    emptyQuietly(node->words);
    source = MEMORY;
  }
  settle(std::move(home), std::move(next));
}

void BufferContents::replace(const std::function<Store(Context&)>& make) {
  requireSceneThread("changing a buffer's memory");
  {
    const std::scoped_lock guard(mutex);
    if (holds.count() > 0) throw Error("the buffer is locked or mapped, so its memory stays", ErrorCode::LOCKED);
    requireFree();
    Home home = readHome();
    if (const std::shared_ptr<Context> bound = boundContext(); kind == Kind::DEVICE && bound && bound != home.context) {
      throw Error("the buffer belongs to another context than the one that is bound", ErrorCode::INVALID_CONTEXT);
    }
    readComponents(node->components);
    const SbVec3i32 oldSize = node->dimensions.getValue();
    const Source oldSource = source;
    const SbBool notified = node->dimensions.enableNotify(FALSE);
    try {
      // `make` may set the dimensions.
      const Store made = make(*home.context);
      source = MEMORY;
      settle(std::move(home), describedBy(made));
    } catch (...) {
      source = oldSource;
      if (node->dimensions.getValue() != oldSize) node->dimensions = oldSize;
      node->dimensions.enableNotify(notified);
      throw;
    }
    node->dimensions.enableNotify(notified);
    emptyQuietly(node->values);
    // The announcement makes every reader run the node again first.
    published.reset();
    emptyQuietly(node->words);
  }
  announce();
}

}  // namespace inventor_cuda
