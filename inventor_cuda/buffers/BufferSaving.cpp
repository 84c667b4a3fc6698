// How an SoBufferObject's contents get into scene files and copies.
#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "interop/Text.h"
#include "inventor_cuda/buffers/BufferUses.h"
#include "inventor_cuda/core/Numbers.h"
#include "inventor_cuda/core/Reports.h"

using namespace inventor_cuda;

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

/// Whether the memory holds the contents that the fields describe. If the fields are invalid, the memory is still kept.
bool isWorthKeeping(BufferContents& contents) {
  try {
    contents.applyFields();
    const Layout wanted = readLayout(static_cast<ElementType>(contents.node->type.getValue()),
                                     contents.node->dimensions, contents.node->components.getValue());
    // A resize that waits for a lock's end will discard the contents.
    const Store& store = ownStoreOf(contents);
    const bool isResized =
        wanted.dimensions != Dimensions{0, 0, 0} && wanted.byteCount() != keptRows(store).bytes * keptRows(store).count;
    return !contents.isRefillDue && !isResized;
  } catch (const Error&) {
    return contents.source == BufferContents::Source::MEMORY && contents.store.memory;
  }
}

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

  void fill(Placed from, Rows rows) const {
    const std::size_t bytes = rows.bytes * rows.count;
    const std::size_t count = (bytes + 3) / 4;
    if (count > INT_MAX) throw Error(fmt::format("its {} are too many for a scene file", bytesToText(bytes)));
    std::vector<std::uint32_t> words(count);
    readRows(words.data(), from, rows);
    if (count > 0) node_->words.setValues(0, static_cast<int>(count), words.data());
    if (4 * count != bytes) node_->wordPadding = static_cast<int>(4 * count - bytes);
    node_->values.setDefault(TRUE);
  }

  /// Keeps the saved buffer from being loaded as a buffer of zeros.
  void markAsLost() const { node_->wordPadding = lostContents; }

 private:
  void enableNotify(SbBool isOn) const {
    node_->words.enableNotify(isOn);
    node_->wordPadding.enableNotify(isOn);
  }

  SoBufferObject* node_;
  SbBool hadNoValues_;
};

}  // namespace

void SoBufferObject::write(SoWriteAction* action) {
  if (action->getOutput()->getStage() != SoOutput::WRITE) return SoCudaNode::write(action);
  std::optional<WordsForSaving> transport;
  const bool isKept = succeeds(describe(*this), [&] {
    const std::scoped_lock lock(contents_->mutex);
    const BufferContents::Source source = contents_->source;
    if (source == BufferContents::Source::WORDS ||
        (source == BufferContents::Source::VALUES && valuesSurviveAsText(*this)) || !isWorthKeeping(*contents_))
      return;
    const Store& store = ownStoreOf(*contents_);
    transport.emplace(*this).fill(store.placed(), keptRows(store));
  });
  if (!isKept && transport) transport->markAsLost();
  SoCudaNode::write(action);
}

void SoBufferObject::copyContents(const SoFieldContainer* from, SbBool copyConnections) {
  SoCudaNode::copyContents(from, copyConnections);
  BufferContents& original = *static_cast<const SoBufferObject*>(from)->contents_;
  succeeds(describe(*this), [&] {
    const BufferUses uses({contents_, original.shared_from_this()}, BufferUses::RELEASE);
    contents_->source = original.source;
    contents_->isStale = true;
    invalidate();
    if (original.source != BufferContents::Source::MEMORY || !isWorthKeeping(original)) return;
    const Store& store = ownStoreOf(original);
    const Rows rows = keptRows(store);
    contents_->store = {contents_->allocate(*original.context, rows.bytes * rows.count), rows.bytes * rows.count};
    copyRows({*contents_->store.memory, 0, rows.bytes}, store.placed(), rows);
  });
}
