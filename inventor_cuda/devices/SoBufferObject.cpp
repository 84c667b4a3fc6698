#include <Inventor/misc/SoNotification.h>
#include <inventor_cuda/SoBufferObject.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "algorithms/fill/Fill.h"
#include "interop/Buffer.h"
#include "interop/Text.h"
#include "inventor_cuda/core/Numbers.h"
#include "inventor_cuda/core/Reports.h"

using namespace inventor_cuda;

namespace {

std::size_t wordsFor(std::size_t bytes) { return (bytes + sizeof(std::uint32_t) - 1) / sizeof(std::uint32_t); }

/// `words` only carries the contents into and out of files, so its changes are nobody's business.
class QuietWords {
 public:
  explicit QuietWords(SoMFUInt32& words) : words_(&words), notified_(words.enableNotify(FALSE)) {}
  QuietWords(const QuietWords&) = delete;
  QuietWords& operator=(const QuietWords&) = delete;

  ~QuietWords() {
    words_->setNum(0);
    words_->setDefault(TRUE);
    words_->enableNotify(notified_);
  }

 private:
  SoMFUInt32* words_;
  SbBool notified_;
};

}  // namespace

struct SoBufferObject::Contents {
  /// Where the truth is. Whichever was set or written last has it.
  enum class Source { VALUES, WORDS, MEMORY };

  void storeIn(SoMFUInt32& field) const {
    if (wordsFor(bytes) > INT_MAX) throw Error(concat("its ", bytesToText(bytes), " are too many for a scene file"));
    field.setNum(static_cast<int>(wordsFor(bytes)));
    if (bytes == 0) return;
    std::uint32_t* const destination = field.startEditing();
    destination[field.getNum() - 1] = 0;
    memory.context()->stream().download(destination, memory.data(), bytes);
    field.finishEditing();
  }

  Source source = Source::VALUES;
  Buffer memory;
  std::size_t bytes = 0;
};

SO_CUDA_NODE_ABSTRACT_SOURCE(SoBufferObject, SoCudaNode)

SoBufferObject::SoBufferObject() : contents_(std::make_unique<Contents>()) {
  SO_NODE_CONSTRUCTOR(SoBufferObject);
  SO_NODE_ADD_FIELD(type, (FLOAT));
  SO_NODE_ADD_FIELD(dimensions, (0, 0, 0));
  SO_NODE_ADD_FIELD(components, (1));
  SO_NODE_ADD_EMPTY_MFIELD(values);
  SO_NODE_ADD_EMPTY_MFIELD(words);
  defineTypeEnum(type);
}

SoBufferObject::~SoBufferObject() = default;

Layout SoBufferObject::readOwnLayout() const {
  Layout layout = readLayout(static_cast<ElementType>(type.getValue()), dimensions, readComponents(components));
  if (layout.dimensions == Dimensions{0, 0, 0}) {
    layout.dimensions = {values.getNum() / (layout.components * numbersPerElement(layout.type)), 1, 1};
  }
  return layout;
}

void SoBufferObject::compute(Evaluation& run) const {
  using enum Contents::Source;
  const Layout layout = readOwnLayout();
  const std::size_t bytes = layout.byteCount();
  const Contents::Source source = contents_->source == MEMORY && bytes != contents_->bytes ? VALUES : contents_->source;
  const std::int64_t numbers = layout.elementCount() * numbersPerElement(layout.type);
  if (source == VALUES && values.getNum() != 0 && values.getNum() != numbers) {
    throw FieldError(values, concat("there are ", values.getNum(), " numbers, and ", toText(layout.dimensions),
                                    " samples of ", layout.components, " x ", nameOf(layout.type), " take ", numbers));
  }
  if (source == WORDS && static_cast<std::size_t>(words.getNum()) != wordsFor(bytes)) {
    throw FieldError(words, concat("there are ", words.getNum(), " words, and the array takes ", wordsFor(bytes)));
  }

  const Stream stream = run.stream();
  Buffer& memory = contents_->memory;
  if (memory.context() != &stream.context() || bytes != contents_->bytes) {
    // The old memory goes only when the new has come, so that running out loses nothing.
    Buffer fresh;
    blaming(dimensions, [&] { return fresh.reserve(stream.context(), bytes); });
    if (source == MEMORY) transfer(stream.context(), fresh.data(), *memory.context(), memory.data(), bytes);
    memory = std::move(fresh);
    contents_->bytes = bytes;
  }

  const ArrayView result{memory.data(), layout};
  if (source == WORDS) {
    stream.upload(result.data, words.getValues(0), bytes);
    const QuietWords emptied(const_cast<SoMFUInt32&>(words));
  } else if (source == VALUES && values.getNum() == 0) {
    algorithms::clear(stream, result);
  } else if (source == VALUES) {
    stream.upload(result.data, toElements(numbersIn(values), layout.type).data(), bytes);
  }
  contents_->source = source == WORDS ? MEMORY : source;
  run.adopt(result);
}

std::size_t SoBufferObject::getSize() { return getOutput() ? contents_->bytes : 0; }

void* SoBufferObject::writableContents() {
  if (!getOutput()) return nullptr;
  contents_->source = Contents::Source::MEMORY;
  return contents_->memory.data();
}

bool SoBufferObject::copyFromHost(const void* host, std::size_t bytes, std::size_t offset) {
  return getOutput() && succeeds(describe(*this), [&] {
           if (offset > contents_->bytes || bytes > contents_->bytes - offset) {
             throw Error(
                 concat(bytes, " bytes at offset ", offset, " do not fit into the buffer's ", contents_->bytes));
           }
           const Stream stream = contents_->memory.context()->stream();
           stream.upload(static_cast<std::byte*>(writableContents()) + offset, host, bytes);
           // The caller's memory may be pinned, and then the copy has only been queued.
           stream.synchronize();
           touch();
         });
}

void SoBufferObject::notify(SoNotList* list) {
  const SoField* changed = list->getLastField();
  if (changed == &values || (changed == &words && words.getNum() > 0)) {
    if (changed == &values) const QuietWords emptied(words);
    contents_->source = changed == &values ? Contents::Source::VALUES : Contents::Source::WORDS;
    invalidate();
  }
  SoCudaNode::notify(list);
}

/// Coin writes too few digits for some doubles, and cannot read NaN or infinity at all.
bool SoBufferObject::valuesSurviveAsText() {
  if (!std::ranges::all_of(numbersIn(values), [](double number) { return std::isfinite(number); })) return false;
  SbString text;
  values.get(text);
  SoMFDouble readBack;
  const auto elementType = static_cast<ElementType>(type.getValue());
  return readBack.set(text.getString()) &&
         toElements(numbersIn(readBack), elementType) == toElements(numbersIn(values), elementType);
}

void SoBufferObject::write(SoWriteAction* action) {
  if (action->getOutput()->getStage() != SoOutput::WRITE) return SoCudaNode::write(action);
  const bool needsWords = contents_->source == Contents::Source::MEMORY ||
                          (contents_->source == Contents::Source::VALUES && !valuesSurviveAsText());
  if (!needsWords) return SoCudaNode::write(action);
  const std::optional<ConstArrayView> output = getOutput();
  if (!output && contents_->source != Contents::Source::MEMORY) return SoCudaNode::write(action);

  // The words stand in for the values, so the size can no longer come from those.
  const SbVec3i32 givenSize = dimensions.getValue();
  const SbBool sizeWasDefault = dimensions.isDefault();
  const SbBool valuesWereDefault = values.isDefault();
  const SbBool notified = dimensions.enableNotify(FALSE);
  const bool sizeIsImplied = output && givenSize == SbVec3i32(0, 0, 0);
  if (sizeIsImplied) dimensions.setValue(static_cast<std::int32_t>(output->layout.dimensions[0]), 1, 1);
  {
    const QuietWords transport(words);
    if (succeeds(describe(*this), [&] { contents_->storeIn(words); })) values.setDefault(TRUE);
    SoCudaNode::write(action);
  }
  if (sizeIsImplied) dimensions.setValue(givenSize);
  dimensions.setDefault(sizeWasDefault);
  dimensions.enableNotify(notified);
  values.setDefault(valuesWereDefault);
}

void SoBufferObject::copyContents(const SoFieldContainer* from, SbBool copyConnections) {
  SoCudaNode::copyContents(from, copyConnections);
  const Contents& original = *static_cast<const SoBufferObject*>(from)->contents_;
  if (original.source != Contents::Source::MEMORY) return;
  succeeds(describe(*this), [&] {
    Context& home = *original.memory.context();
    home.stream().copy(contents_->memory.reserve(home, original.bytes), original.memory.data(), original.bytes);
    contents_->bytes = original.bytes;
    contents_->source = Contents::Source::MEMORY;
    invalidate();
  });
}
