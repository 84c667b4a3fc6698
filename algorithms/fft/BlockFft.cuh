#pragma once

#include <bit>

#include "algorithms/core/Complex.h"

namespace inventor_cuda::algorithms {

/// A forward transform inside a kernel, for work that cuFFT would send through the memory several times. It is
/// Stockham's, in stages of radix 8. Thread t of `threads` holds the values t, t + threads and so on, before and after.
/// All threads of the block must take part.
template <int length>
class BlockFft {
 public:
  using Value = Complex<float>;
  static constexpr int perThread = 8;
  static constexpr int threads = length / perThread;
  using Values = Value[perThread];
  static_assert(std::has_single_bit<unsigned>(length) && threads >= 16);

  /// With a gap after every 16, which spreads strided accesses over the banks.
  struct alignas(8) Shared {
    Value slots[length + length / 16 + 1];
  };

  /// `roots[k]` is exp(-2 pi i k / length), for k below `threads`.
  __device__ BlockFft(Shared& shared, const Value* roots, int thread)
      : shared_(shared), roots_(roots), thread_(thread) {}

  __device__ void transform(Values& values) const {
    constexpr int oddBits = std::countr_zero<unsigned>(length) % 3;
    stagesFrom<1, oddBits == 0 ? 8 : 1 << oddBits>(values);
  }

  /// Gives each place the value of the opposite frequency.
  __device__ void mirror(const Values& values, Values& opposite) const {
    __syncthreads();
    UNROLL
    for (int j = 0; j < perThread; ++j) slot(thread_, j * threads) = values[j];
    if (thread_ == 0) slot(0, length) = values[0];
    __syncthreads();
    UNROLL
    for (int j = 0; j < perThread; ++j) opposite[j] = slot(threads - thread_, (perThread - 1 - j) * threads);
  }

 private:
  /// The sum of the two must not carry out of the four low bits. The constant then becomes an instruction's offset.
  __device__ Value& slot(int variable, int constant) const {
    return shared_.slots[variable + (variable >> 4) + constant + (constant >> 4)];
  }

  /// The DFT of `radix` values that lie `stride` apart.
  template <int radix, int stride>
  static __device__ void butterfly(Value* values) {
    if constexpr (radix > 1) {
      butterfly<radix / 2, 2 * stride>(values);
      butterfly<radix / 2, 2 * stride>(values + stride);
      Value merged[radix];
      UNROLL
      for (int k = 0; k < radix / 2; ++k) {
        const Value even = values[2 * k * stride];
        const Value odd = turnedByEighths(values[(2 * k + 1) * stride], 8 * k / radix);
        merged[k] = {even.re + odd.re, even.im + odd.im};
        merged[k + radix / 2] = {even.re - odd.re, even.im - odd.im};
      }
      UNROLL
      for (int k = 0; k < radix; ++k) values[k * stride] = merged[k];
    }
  }

  static __device__ Value turnedByEighths(Value value, int eighths) {
    constexpr float halfRoot = 0.70710678118654752F;
    if (eighths >= 2) value = {value.im, -value.re};
    return eighths % 2 == 0 ? value : Value{(value.re + value.im) * halfRoot, (value.im - value.re) * halfRoot};
  }

  /// `done` is the length of the transforms that the earlier stages have made.
  template <int done, int radix>
  __device__ void stagesFrom(Values& values) const {
    constexpr int butterflies = perThread / radix;
    if constexpr (done > 1) {
      Value twiddles[perThread];
      twiddles[1] = roots_[thread_ % done * (threads / done)];
      UNROLL
      for (int r = 1; r < perThread; ++r) {
        if (r > 1) twiddles[r] = twiddles[r / 2] * twiddles[r - r / 2];
        values[r] = values[r] * twiddles[r];
      }
    }
    UNROLL
    for (int m = 0; m < butterflies; ++m) butterfly<radix, butterflies>(values + m);
    if constexpr (done * radix < length) {
      const int first = thread_ / done * done * radix + thread_ % done;
      __syncthreads();
      UNROLL
      for (int j = 0; j < perThread; ++j)
        slot(first, j % butterflies * threads * radix + j / butterflies * done) = values[j];
      __syncthreads();
      UNROLL
      for (int j = 0; j < perThread; ++j) values[j] = slot(thread_, j * threads);
      stagesFrom<done * radix, perThread>(values);
    }
  }

  Shared& shared_;
  const Value* roots_;
  unsigned thread_;
};

}  // namespace inventor_cuda::algorithms
