#pragma once

#include <cmath>

#include "algorithms/core/Portable.h"

/// For pictures: on a GPU these give up the last bits, and take an instruction or two. CUDA's own quick functions
/// spend three more on subnormal numbers.
namespace inventor_cuda::algorithms {

PORTABLE float quickQuotient(float dividend, float divisor) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(divisor));
  return dividend * divisor;
#else
  return dividend / divisor;
#endif
}

PORTABLE float quickInverseRoot(float square) {
#ifdef __CUDA_ARCH__
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(square));
  return square;
#else
  return 1 / std::sqrt(square);
#endif
}

/// A negative base counts as 0.
PORTABLE float quickPower(float base, float exponent) {
#ifdef __CUDA_ARCH__
  return __powf(greaterOf(base, 1e-30F), exponent);
#else
  return std::pow(greaterOf(base, 1e-30F), exponent);
#endif
}

/// If `b` is NaN, these give `a`.
PORTABLE float quickLesser(float a, float b) {
#ifdef __CUDA_ARCH__
  return fminf(a, b);
#else
  return lesserOf(a, b);
#endif
}

PORTABLE float quickGreater(float a, float b) {
#ifdef __CUDA_ARCH__
  return fmaxf(a, b);
#else
  return greaterOf(a, b);
#endif
}

/// 1 - exp(-depth), which keeps its precision for the thin layers of which a ray adds up thousands.
PORTABLE float opacityOf(float opticalDepth) {
  if (opticalDepth < 0.125F) return opticalDepth * (1 - opticalDepth * (0.5F - opticalDepth * (1.0F / 6)));
#ifdef __CUDA_ARCH__
  float power = opticalDepth * -1.442695F;
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(power));
  return 1 - power;
#else
  return 1 - std::exp(-opticalDepth);
#endif
}

}  // namespace inventor_cuda::algorithms
