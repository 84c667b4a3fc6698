#pragma once

#include <memory>
#include <type_traits>

#include "interop/cuda/Check.h"

namespace inventor_cuda {

/// Ignores failure, which is what every call gives once the runtime has shut down.
template <auto destroy>
struct CudaDeleter {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    failed(destroy(handle));
  }
};

template <class Handle, auto destroy>
using UniqueHandle = std::unique_ptr<std::remove_pointer_t<Handle>, CudaDeleter<destroy>>;

using UniqueStream = UniqueHandle<cudaStream_t, cudaStreamDestroy>;
using UniqueEvent = UniqueHandle<cudaEvent_t, cudaEventDestroy>;
using UniquePool = UniqueHandle<cudaMemPool_t, cudaMemPoolDestroy>;
using UniqueGraphicsResource = UniqueHandle<cudaGraphicsResource_t, cudaGraphicsUnregisterResource>;

}  // namespace inventor_cuda
