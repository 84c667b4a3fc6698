#include "interop/LinearMemory.h"

#include <algorithm>
#include <exception>

#include "interop/HostContext.h"
#include "interop/Tally.h"

namespace inventor_cuda {
namespace {

Stream hostStream() { return hostContext()->stream(); }

bool overlaps(const std::byte* a, std::size_t aBytes, const std::byte* b, std::size_t bBytes) {
  return std::less{}(a, b + bBytes) && std::less{}(b, a + aBytes);
}

void copyLinear(Placed to, Placed from, Rows rows, std::optional<Stream> given) {
  LinearMemory& target = *to.memory.linear();
  LinearMemory& source = *from.memory.linear();
  const bool staysOnHost = target.isOnHost() && source.isOnHost();
  Context& mover = target.isOnHost() ? source.context() : target.context();
  const Stream stream = staysOnHost ? hostStream() : given && !given->isHost() ? *given : mover.stream();
  if (staysOnHost && given) given->synchronize();
  target.enter(stream);
  source.enter(stream);
  stream.context().copy(stream.handle(), target.data() + to.offset, to.pitch, source.data() + from.offset, from.pitch,
                        rows);
  target.leave(stream);
  source.leave(stream);
  if (target.isOnHost() != source.isOnHost()) {
    tally(target.isOnHost() ? &Counters::bytesToHost : &Counters::bytesToDevice,
          static_cast<std::int64_t>(rows.bytes * rows.count));
  }
}

bool mayOverlap(Placed to, Placed from, Rows rows) {
  const LinearMemory* target = to.memory.linear();
  const LinearMemory* source = from.memory.linear();
  if (!target || !source) return !target && !source;
  return overlaps(target->data() + to.offset, rows.span(to.pitch), source->data() + from.offset, rows.span(from.pitch));
}

}  // namespace

LinearMemory::LinearMemory(Context& context, std::size_t bytes, Place place)
    : context_(context.shared_from_this()),
      owned_(place == Place::PINNED ? MemoryKind::PINNED : MemoryKind::DEVICE),
      data_(owned_.reserveFor<std::byte>(place == Place::HOST ? *hostContext() : context,
                                         static_cast<std::int64_t>(bytes))),
      bytes_(bytes),
      place_(place) {}

LinearMemory::LinearMemory(Context& context, const void* data, std::size_t bytes, Place place)
    : context_(context.shared_from_this()),
      data_(static_cast<std::byte*>(const_cast<void*>(data))),
      bytes_(bytes),
      place_(place) {}

LinearMemory::~LinearMemory() {
  try {
    writer_.reset();  // The application may have destroyed it.
    enter(isOnHost() || isLent_ ? hostStream() : context_->stream());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a device that has failed does no more work.
  }
}

void LinearMemory::setProducerStream(std::optional<Stream> writer, std::shared_ptr<CUstream_st> keepsWriter) {
  isLent_ = true;
  writer_ = context_->isHost() ? std::nullopt : writer;
  keepsWriter_ = std::move(keepsWriter);
}

bool LinearMemory::isAddressableIn(const Context& context) const {
  if (context.isHost()) return isOnHost();
  return &context == context_.get() &&
         (place_ == Place::DEVICE || (place_ == Place::PINNED && context.options().mapHostMemory));
}

void LinearMemory::order(Stream earlier, Stream later) {
  if (earlier == later) return;
  if (!fence_) fence_ = context_->makeEvent(false);
  fence_->record(earlier);
  fence_->makeWait(later);
}

void LinearMemory::enter(Stream stream) {
  if (writer_) order(*writer_, stream);
  // The scene's kernels use the memory on the context's stream without telling us.
  if (isSeenByKernels()) order(context_->stream(), stream);
  if (stream != stream.context().stream()) return;
  for (const Use& use : uses_) use.end->makeWait(stream);
  if (stream.isHost() || (!isOnHost() && stream == context_->stream())) uses_.clear();
}

void LinearMemory::leave(Stream stream) {
  if (stream.isHost()) return;
  if (writer_ && &stream.context() == context_.get()) order(stream, *writer_);
  if (isSeenByKernels() && stream == context_->stream()) return;
  const auto isSame = [&](const Use& use) { return use.context == &stream.context() && use.stream == stream.handle(); };
  auto use = std::ranges::find_if(uses_, isSame);
  if (use == uses_.end()) {
    std::erase_if(uses_, [](const Use& old) { return old.end->isDone(); });
    use = uses_.insert(uses_.end(), {&stream.context(), stream.handle(), stream.context().makeEvent(false)});
  }
  use->end->record(stream);
}

Window LinearMemory::open(Stream stream, std::size_t start, std::size_t bytes, Access access) {
  if (isAddressableIn(stream.context())) {
    enter(stream);
    return {data_ + start, [this, stream] { leave(stream); }};
  }
  const auto copy = [=, this](void* staging, bool isInwards) {
    LinearMemory shown(stream.context(), staging, bytes, Place::DEVICE);
    isInwards ? copyRows({shown}, {*this, start}, {bytes}) : copyRows({*this, start}, {shown}, {bytes});
  };
  return stage(
      stream, bytes, access, [=](void* staging) { copy(staging, true); }, [=](void* staging) { copy(staging, false); });
}

void copyRows(Placed to, Placed from, Rows rows, std::optional<Stream> stream) {
  if (rows.isEmpty()) return;
  if (mayOverlap(to, from, rows)) {
    const LinearMemory* source = from.memory.linear();
    Context& context = source && !source->isOnHost() ? source->context() : *hostContext();
    LinearMemory between(context, rows.bytes * rows.count, Place::DEVICE);
    copyRows({between, 0, rows.bytes}, from, rows, stream);
    return copyRows(to, {between, 0, rows.bytes}, rows, stream);
  }
  if (to.memory.linear() && from.memory.linear()) return copyLinear(to, from, rows, stream);

  // The memory that has no address is opened in the context that holds the other memory.
  if (stream) stream->synchronize();
  const bool isInwards = to.memory.linear() != nullptr;
  const Placed& opened = isInwards ? from : to;
  const LinearMemory& other = *(isInwards ? to : from).memory.linear();
  const Stream there = other.isOnHost() ? hostStream() : other.context().stream();
  const std::size_t span = rows.span(opened.pitch);
  const Access access = isInwards ? Access::READ : span == rows.bytes * rows.count ? Access::WRITE : Access::READ_WRITE;
  Window window = opened.memory.open(there, opened.offset, span, access);
  LinearMemory shown(there.context(), window.data(), span, Place::DEVICE);
  isInwards ? copyLinear(to, {shown, 0, from.pitch}, rows, there) : copyLinear({shown, 0, to.pitch}, from, rows, there);
  window.close();
}

void writeRows(Placed to, const void* host, Rows rows) {
  LinearMemory source(*hostContext(), host, rows.bytes * rows.count, Place::HOST);
  copyRows(to, {source, 0, rows.bytes}, rows);
  source.enter(hostStream());
}

void readRows(void* host, Placed from, Rows rows) {
  LinearMemory target(*hostContext(), host, rows.bytes * rows.count, Place::HOST);
  copyRows({target, 0, rows.bytes}, from, rows);
  target.enter(hostStream());
}

}  // namespace inventor_cuda
