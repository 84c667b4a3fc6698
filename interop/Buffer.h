#pragma once

#include <cstddef>
#include <memory>

#include "interop/Context.h"

namespace inventor_cuda {

/// Whether storage of `capacity` bytes should serve a request for `bytes`: enough, and not mostly waste.
constexpr bool isGoodFit(std::size_t capacity, std::size_t bytes) {
  constexpr std::size_t negligible = 1 << 16;
  return bytes <= capacity && (capacity <= negligible || bytes >= capacity / 4);
}

/// Memory in a context, which is reused for as long as it fits. It keeps its context alive.
class Buffer {
 public:
  explicit Buffer(MemoryKind kind = MemoryKind::DEVICE) : kind_(kind) {}
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer() { release(); }

  /// Returns room for `bytes`. The contents stay if the context and the size are those of the last call.
  void* reserve(Context& context, std::size_t bytes);

  template <class T>
  T* reserveFor(Context& context, std::int64_t count) {
    return static_cast<T*>(reserve(context, sizeof(T) * static_cast<std::size_t>(count)));
  }

  /// Keeps the memory alive for as long as the returned pointer lives. Until then, reserve() returns other memory.
  std::shared_ptr<const void> lend();
  bool isLent() const { return loan_.use_count() > 1; }

  void release() noexcept;
  void* data() const { return data_; }
  std::size_t capacity() const { return capacity_; }

  /// Null before the first reserve().
  Context* context() const { return context_.get(); }

 private:
  std::shared_ptr<Context> context_;
  void* data_ = nullptr;
  std::size_t capacity_ = 0;
  MemoryKind kind_;
  std::shared_ptr<Buffer> loan_;  ///< Once the memory has been lent, this is what frees it.
};

/// Copies between any two contexts, after the work that is queued in both.
void transfer(Context& to, void* destination, Context& from, const void* source, std::size_t bytes);

}  // namespace inventor_cuda
