#pragma once

#include <cmath>

#include "algorithms/core/Portable.h"

/// For pictures: on a GPU these give up the last bits, and take an instruction or two.
namespace inventor_cuda::algorithms {

PORTABLE float quickQuotient(float dividend, float divisor) {
#ifdef __CUDA_ARCH__
  return __fdividef(dividend, divisor);
#else
  return dividend / divisor;
#endif
}

PORTABLE float quickInverseRoot(float square) {
#ifdef __CUDA_ARCH__
  return rsqrtf(square);
#else
  return 1 / std::sqrt(square);
#endif
}

/// 1 - exp(-depth), which keeps its precision for the thin layers of which a ray adds up thousands.
PORTABLE float opacityOf(float opticalDepth) {
  if (opticalDepth < 0.125F) return opticalDepth * (1 - opticalDepth * (0.5F - opticalDepth * (1.0F / 6)));
#ifdef __CUDA_ARCH__
  return 1 - __expf(-opticalDepth);
#else
  return 1 - std::exp(-opticalDepth);
#endif
}

}  // namespace inventor_cuda::algorithms
