#pragma once

#include <cuda.h>

#include "interop/LateLibrary.h"

namespace inventor_cuda {

/// The driver API, for what the runtime does not offer. It is loaded on first use, so programs start without a driver.
inline constexpr LateLibrary libcuda{"libcuda.so.1", "CUDA devices"};

}  // namespace inventor_cuda
