#pragma once

/// Marks per-element arithmetic, which is written once and compiled for the CPU and for CUDA.
#ifdef __CUDACC__
#define PORTABLE __host__ __device__ __forceinline__
#else
#define PORTABLE inline
#endif

#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#else
#define UNROLL
#define NO_UNROLL
#endif

/// Defines the code, and keeps its text under `name` for kernels that are compiled at run time.
#define ALSO_AS_TEXT(name, ...) \
  __VA_ARGS__                   \
  inline constexpr const char* name = #__VA_ARGS__;

namespace inventor_cuda::algorithms {

template <class Integer>
PORTABLE constexpr Integer divideRoundingUp(Integer amount, Integer divisor) {
  return (amount + divisor - 1) / divisor;
}

/// These take values, because a kernel cannot refer to a host constant as std::min would.
template <class T>
PORTABLE constexpr T lesserOf(T a, T b) {
  return b < a ? b : a;
}

template <class T>
PORTABLE constexpr T greaterOf(T a, T b) {
  return a < b ? b : a;
}

/// NaN gives `low`.
template <class T>
PORTABLE constexpr T clamped(T value, T low, T high) {
  return lesserOf(greaterOf(low, value), high);
}

}  // namespace inventor_cuda::algorithms
