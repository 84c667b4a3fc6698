#pragma once

#include <cuda.h>

#include "interop/LateLibrary.h"

namespace inventor_cuda {

/// For what the runtime does not offer. It is not linked, so that programs start without it.
inline constexpr LateLibrary libcuda{"libcuda.so.1", "CUDA devices"};

}  // namespace inventor_cuda
