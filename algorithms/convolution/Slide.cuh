#pragma once

#include "algorithms/core/Portable.h"

namespace inventor_cuda::algorithms {

/// Adds `weight(tap) * value(place + tap)` to the sum of each place. The values pass through a window of registers, so
/// each is loaded once and used for all the sums, whatever the count of taps. Values and weights are read in order.
template <int places, class Real, class Values, class Weights>
__device__ __forceinline__ void slide(Real (&sums)[places], int taps, Values nextValue, Weights nextWeight) {
  Real window[places];
  UNROLL
  for (int place = 0; place < places - 1; ++place) window[place] = nextValue();
  const auto step = [&](int turn) {
    window[(turn + places - 1) % places] = nextValue();
    const Real weight = nextWeight();
    if (weight == 0) return;
    UNROLL
    for (int place = 0; place < places; ++place) sums[place] += weight * window[(turn + place) % places];
  };
#pragma unroll 1
  for (; taps >= places; taps -= places) {
    UNROLL
    for (int turn = 0; turn < places; ++turn) step(turn);
  }
  UNROLL
  for (int turn = 0; turn < places - 1; ++turn) {
    if (turn >= taps) break;
    step(turn);
  }
}

/// Gives the numbers from `next` on, `stride` apart.
template <class Real, class Stride>
struct Strided {
  __device__ Real operator()() {
    const Real value = *next;
    next += stride;
    return value;
  }

  const Real* next;
  Stride stride;
};

}  // namespace inventor_cuda::algorithms
