#pragma once

#include "algorithms/core/Launch.cuh"
#include "algorithms/fft/BlockFft.cuh"
#include "algorithms/fft/RadialGain.h"

namespace inventor_cuda::algorithms {

/// The lines along a shape's last axis, in a spectrum of its other axes.
struct Columns {
  const Complex<float>* source;
  Complex<float>* result;
  int count;  ///< Of one transform of the batch.
  int width;  ///< Of the spectrum.
  int axis;
};

/// Enough columns side by side to use whole sectors of memory, as far as a block has threads for them.
template <int length>
inline constexpr int columnsPerBlock = length > 1024 ? 4 : greaterOf(4096 / length, 8);

template <int length>
using ColumnFft = BlockFft<length, 16, columnsPerBlock<length>>;

template <int length>
inline constexpr int columnThreads = ColumnFft<length>::threads * columnsPerBlock<length>;

/// Transforms columns, applies the gain and transforms back, which would otherwise be three passes over the memory.
template <int length>
__global__ void __launch_bounds__(columnThreads<length>, 1024 / columnThreads<length>)
    columnKernel(const Columns columns, const __grid_constant__ RadialGain<float> gain) {
  using Fft = ColumnFft<length>;
  constexpr int lines = columnsPerBlock<length>;
  constexpr int perThread = Fft::perThread;
  extern __shared__ double sharedMemory[];
  __shared__ Complex<float> roots[Fft::threads];
  const Fft fft(*reinterpret_cast<typename Fft::Shared*>(sharedMemory), roots, threadIdx.y, threadIdx.x);
  const int column = blockIdx.x * lines + threadIdx.x;
  const bool isBusy = column < columns.count;
  const std::int64_t first = (std::int64_t{blockIdx.y} * length + threadIdx.y) * columns.count + column;
  const std::int64_t step = std::int64_t{Fft::threads} * columns.count;
  const float across = gain.squared(column % columns.width, 0) + gain.squared(column / columns.width, 1);

  typename Fft::Values values{};
  if (!__syncthreads_and(!isBusy || gain.isNegligibleFrom(across))) {
    UNROLL
    for (int j = 0; j < perThread; ++j) {
      if (isBusy) values[j] = columns.source[first + j * step];
    }
    if (const int thread = threadIdx.y * lines + threadIdx.x; thread < Fft::threads)
      roots[thread] = Fft::rootAt(thread);
    fft.transform(values);
    // The inverse is the forward transform between two conjugations.
    UNROLL
    for (int j = 0; j < perThread; ++j) {
      const float bin = static_cast<float>(threadIdx.y) + (j < perThread / 2 ? j : j - perThread) * Fft::threads;
      const float frequency = bin * gain.binWidth(columns.axis);
      const float factor = gain.at(across + frequency * frequency);
      values[j] = {values[j].re * factor, values[j].im * -factor};
    }
    fft.transform(values);
  }
  UNROLL
  for (int j = 0; j < perThread; ++j) {
    if (isBusy) columns.result[first + j * step] = {values[j].re, -values[j].im};
  }
}

}  // namespace inventor_cuda::algorithms
