#pragma once

#include <cuda_runtime_api.h>

#include "interop/Error.h"
#include "interop/Text.h"

namespace inventor_cuda {

/// Whether a call failed. The runtime's record of it is cleared, or the next launch would report it again.
inline bool failed(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
  return status != cudaSuccess;
}

inline void check(cudaError_t status, const char* action) {
  if (failed(status)) {
    throw Error(
        concat(action, " failed: ", cudaGetErrorString(status), " (CUDA error ", static_cast<int>(status), ")"));
  }
}

}  // namespace inventor_cuda
