#pragma once

#include <inventor_cuda/DeviceProperties.h>

#include <cstddef>

#include "Export.h"

struct CUstream_st;

namespace inventor_cuda {

class Context;

/// The queue that work on an array goes into. On the CPU device all work is done when its call returns. A Stream does
/// not own the queue, and is valid while the node that gave it stays in the same context.
class INVENTOR_CUDA_API Stream {
 public:
  Stream(Context& context, CUstream_st* handle) : context_(&context), handle_(handle) {}

  bool isHost() const;
  const DeviceProperties& device() const;

  /// The cudaStream_t to launch on.
  CUstream_st* handle() const { return handle_; }

  Context& context() const { return *context_; }

  /// The host memory may be reused as soon as this returns, unless it is pinned.
  void upload(void* destination, const void* host, std::size_t bytes) const;

  /// Waits until the bytes have arrived.
  void download(void* host, const void* source, std::size_t bytes) const;

  void copy(void* destination, const void* source, std::size_t bytes) const;
  void synchronize() const;

  bool operator==(const Stream&) const = default;

 private:
  Context* context_;
  CUstream_st* handle_;
};

}  // namespace inventor_cuda
