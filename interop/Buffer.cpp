#include "interop/Buffer.h"

#include <utility>

#include "interop/Budget.h"
#include "interop/Error.h"
#include "interop/Faults.h"
#include "interop/Tally.h"

namespace inventor_cuda {

Buffer::Buffer(Buffer&& other) noexcept : kind_(other.kind_) { *this = std::move(other); }

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  std::swap(context_, other.context_);
  std::swap(data_, other.data_);
  std::swap(capacity_, other.capacity_);
  std::swap(kind_, other.kind_);
  std::swap(loan_, other.loan_);
  return *this;
}

void* Buffer::reserve(Context& context, std::size_t bytes) {
  if (context_.get() == &context && isGoodFit(capacity_, bytes) && !isLent()) return data_;
  std::shared_ptr<Context> owner = context.shared_from_this();
  release();
  if (bytes > 0) {
    if (faultStrikes(Fault::ALLOCATE)) throw OutOfMemory(context.device().name, bytes, 0);
    if (kind_ == MemoryKind::DEVICE) AllocationHook::call(context, bytes);
    data_ = context.allocate(bytes, kind_);
    if (kind_ == MemoryKind::DEVICE) countHeldBytes(context, static_cast<std::int64_t>(bytes));
    capacity_ = bytes;
    tally(&Counters::allocations);
    tally(&Counters::bytesHeld, static_cast<std::int64_t>(bytes));
  }
  context_ = std::move(owner);
  return data_;
}

std::shared_ptr<const void> Buffer::lend() {
  if (!loan_) {
    loan_ = std::make_shared<Buffer>(kind_);
    loan_->context_ = context_;
    loan_->data_ = data_;
    loan_->capacity_ = capacity_;
  }
  return loan_;
}

void Buffer::release() noexcept {
  if (data_ && !loan_) {
    context_->release(data_, capacity_, kind_);
    if (kind_ == MemoryKind::DEVICE) countHeldBytes(*context_, -static_cast<std::int64_t>(capacity_));
    tally(&Counters::bytesHeld, -static_cast<std::int64_t>(capacity_));
  }
  loan_.reset();
  data_ = nullptr;
  capacity_ = 0;
  context_.reset();
}

void transfer(Context& to, void* destination, Context& from, const void* source, std::size_t bytes) {
  if (to.isHost()) {
    from.stream().download(destination, source, bytes);
  } else if (from.isHost()) {
    to.stream().upload(destination, source, bytes);
  } else {
    // The second wait keeps the source's owner from overwriting what is still being read.
    from.stream().synchronize();
    to.stream().copy(destination, source, bytes);
    to.stream().synchronize();
  }
}

}  // namespace inventor_cuda
