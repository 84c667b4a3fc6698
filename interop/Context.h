#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "interop/DeviceProperties.h"
#include "interop/Stream.h"

namespace inventor_cuda {

class GlSharing;

enum class MemoryKind {
  DEVICE,  ///< What the context's kernels work on.
  PINNED,  ///< Host memory that the device copies to at full speed.
};

/// A device with a stream and a source of memory. The CPU is a device like any other.
class Context : public std::enable_shared_from_this<Context> {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  const DeviceProperties& device() const { return device_; }
  bool isHost() const { return !device_.isCuda(); }

  virtual Stream stream() = 0;

  /// Null where results always reach OpenGL through host memory.
  virtual GlSharing* glSharing() = 0;

  /// Use a Buffer, which calls these. Throws OutOfMemory.
  virtual void* allocate(std::size_t bytes, MemoryKind kind) = 0;
  virtual void release(void* memory, std::size_t bytes, MemoryKind kind) noexcept = 0;

  /// Use a Stream, which calls these and counts the bytes.
  virtual void copy(CUstream_st* stream, void* destination, const void* source, std::size_t bytes) = 0;
  virtual void synchronize(CUstream_st* stream) = 0;

 protected:
  explicit Context(DeviceProperties device) : device_(std::move(device)) {}

 private:
  DeviceProperties device_;
};

}  // namespace inventor_cuda
