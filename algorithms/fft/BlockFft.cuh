#pragma once

#include <bit>

#include "algorithms/core/Complex.h"

namespace inventor_cuda::algorithms {

/// A forward transform inside a kernel, for work that cuFFT would send through the memory several times. It is
/// Stockham's, in stages of radix `valuesPerThread`. Thread t of `threads` holds the values t, t + threads and so on,
/// before and after. All threads of the block must take part. Neighbouring lanes may work on neighbouring `lines`.
template <int length, int valuesPerThread = 8, int lines = 1>
class BlockFft {
 public:
  using Value = Complex<float>;
  static constexpr int perThread = valuesPerThread;
  static constexpr int threads = length / perThread;
  using Values = Value[perThread];
  static_assert(std::has_single_bit<unsigned>(length) && std::has_single_bit<unsigned>(perThread) && perThread <= 16);

  /// With a gap after every 16, which spreads strided accesses over the banks.
  struct alignas(8) Shared {
    Value slots[(length + length / 16 + 1) * lines];
  };

  /// `roots[k]` is rootAt(k), for k below `threads`. A transform first reads them after a barrier.
  __device__ BlockFft(Shared& shared, const Value* roots, int thread, int line = 0)
      : slots_(shared.slots + line), roots_(roots), thread_(thread) {}

  static __device__ Value rootAt(int k) {
    Value root;
    sincospif(k * (-2.0F / length), &root.im, &root.re);
    return root;
  }

  __device__ void transform(Values& values) const {
    constexpr int oddBits = std::countr_zero<unsigned>(length) % std::countr_zero<unsigned>(perThread);
    stagesFrom<1, oddBits == 0 ? perThread : 1 << oddBits>(values);
  }

  /// Gives each place the value of the opposite frequency.
  __device__ void mirror(const Values& values, Values& opposite) const {
    static_assert(threads >= 16);
    __syncthreads();
    UNROLL
    for (int j = 0; j < perThread; ++j) slot(thread_, j * threads) = values[j];
    if (thread_ == 0) slot(0, length) = values[0];
    __syncthreads();
    UNROLL
    for (int j = 0; j < perThread; ++j) opposite[j] = slot(threads - thread_, (perThread - 1 - j) * threads);
  }

 private:
  /// Adding the two arguments must not carry out of the low four bits. `constant` then becomes an immediate offset.
  __device__ Value& slot(int variable, int constant) const {
    return slots_[(variable + (variable >> 4) + constant + (constant >> 4)) * lines];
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
        const Value odd = turned(values[(2 * k + 1) * stride], 16 * k / radix);
        merged[k] = {even.re + odd.re, even.im + odd.im};
        merged[k + radix / 2] = {even.re - odd.re, even.im - odd.im};
      }
      UNROLL
      for (int k = 0; k < radix; ++k) values[k * stride] = merged[k];
    }
  }

  /// Rotates clockwise by `steps` sixteenths of a turn. `steps` is below 8.
  static __device__ Value turned(Value value, int steps) {
    constexpr float cosines[]{1, 0.923879533F, 0.707106781F, 0.382683432F};
    if (steps >= 4) value = {value.im, -value.re};
    steps %= 4;
    if (steps == 2) return Value{value.re + value.im, value.im - value.re} * cosines[2];
    return steps == 0 ? value : value * Value{cosines[steps], -cosines[4 - steps]};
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

  Value* slots_;
  const Value* roots_;
  unsigned thread_;
};

}  // namespace inventor_cuda::algorithms
