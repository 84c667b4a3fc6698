#pragma once

#include <cstddef>
#include <functional>
#include <utility>

#include "interop/Buffer.h"

namespace inventor_cuda {

enum class Access { READ, WRITE, READ_WRITE };

/// A range of some Memory at an address that a stream's work can use, from its opening to its closing.
class Window {
 public:
  Window() = default;
  /// `staging` is kept for as long as the window is.
  Window(void* data, std::function<void()> onClose, Buffer staging = Buffer())
      : data_(static_cast<std::byte*>(data)), onClose_(std::move(onClose)), staging_(std::move(staging)) {}
  Window(Window&& other) noexcept { *this = std::move(other); }
  Window& operator=(Window&& other) noexcept;
  /// Closes the window if it is still open, and ignores any failure.
  ~Window();

  std::byte* data() const { return data_; }
  /// Makes what was written part of the memory.
  void close();

 private:
  std::byte* data_ = nullptr;
  std::function<void()> onClose_;
  Buffer staging_;
};

class LinearMemory;

/// Bytes that an application fills: on a device, on the host or in OpenGL. One thread uses it at a time.
class Memory {
 public:
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  virtual std::size_t size() const = 0;
  /// Gives the range in place if the stream's device can reach it, or else a copy. The memory must outlive the window.
  virtual Window open(Stream stream, std::size_t start, std::size_t bytes, Access access) = 0;
  /// Throws if this thread cannot open or close a window now.
  virtual void requireReachable() const {}
  /// Null if this memory has no address of its own.
  virtual LinearMemory* linear() { return nullptr; }

 protected:
  Memory() = default;

  using Copy = std::function<void(void* staging)>;
  /// A window on a copy in the stream's context.
  static Window stage(Stream stream, std::size_t bytes, Access access, const Copy& copyIn, Copy copyOut);
};

}  // namespace inventor_cuda
