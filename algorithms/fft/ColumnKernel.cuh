#pragma once

#include "algorithms/fft/LineLaunch.cuh"
#include "algorithms/fft/RadialGain.h"

/// Transforms along an axis other than the first. A `Columns` type says where the lines lie: it has the `axis`, the
/// `shortest` and `longest` length, `perBlock(length)`, and `locate(column, position, member of the batch)`, which
/// gives a ColumnPlace.
namespace inventor_cuda::algorithms {

struct ColumnPlace {
  bool exists;
  int x;                ///< The column's bin along the first axis.
  int y;                ///< Along the second, or 0 if it runs along that.
  std::int64_t index;   ///< Of the position.
  std::int64_t stride;  ///< Per position, over an even number of them, since strips interleave pairs.
};

/// For columns that lie side by side in memory. A block takes enough to use whole sectors, which are four at least, and
/// it has no threads for four longer ones.
struct AdjacentColumns {
  static constexpr int shortest = 64;
  static constexpr int longest = 4096;
  static constexpr int perBlock(int length) { return length > 1024 ? 4 : greaterOf(4096 / length, 8); }
};

/// One thread's part in a block's columns.
template <int length, class Columns>
class ColumnBlock {
 public:
  static constexpr int lines = Columns::perBlock(length);
  using Fft = BlockFft<length, lineValuesPerThread, lines>;
  static constexpr int threads = lines * Fft::threads;
  static dim3 shape() { return {lines, Fft::threads}; }

  struct Shared {
    typename Fft::Shared lines;
    Complex<float> roots[Fft::threads];
  };

  __device__ ColumnBlock(const Columns& columns, double* memory)
      : place(columns.locate(blockIdx.x * lines + threadIdx.x, threadIdx.y, blockIdx.y)),
        shared_(*reinterpret_cast<Shared*>(memory)) {}

  __device__ void load(const Complex<float>* source) {
    UNROLL
    for (int j = 0; j < Fft::perThread; ++j) {
      if (place.exists) values[j] = source[indexOf(j)];
    }
    // Here they cost nothing, since the loads are still under way.
    if (const int thread = threadIdx.y * lines + threadIdx.x; thread < Fft::threads)
      shared_.roots[thread] = Fft::rootAt(thread);
  }

  __device__ void transform() { Fft(shared_.lines, shared_.roots, threadIdx.y, threadIdx.x).transform(values); }

  /// The inverse is the forward transform between two conjugations.
  __device__ void conjugateIf(bool isWanted) {
    UNROLL
    for (auto& value : values) value.im = isWanted ? -value.im : value.im;
  }

  __device__ void store(Complex<float>* result) const {
    UNROLL
    for (int j = 0; j < Fft::perThread; ++j) {
      if (place.exists) result[indexOf(j)] = values[j];
    }
  }

  /// Of `values[j]`, with those beyond the middle negative.
  static __device__ float binOf(int j) {
    return static_cast<float>(threadIdx.y) + (j < Fft::perThread / 2 ? j : j - Fft::perThread) * Fft::threads;
  }

  const ColumnPlace place;
  typename Fft::Values values{};

 private:
  __device__ std::int64_t indexOf(int j) const { return place.index + j * Fft::threads * place.stride; }

  Shared& shared_;
};

template <class Block, class Columns>
__global__ void __launch_bounds__(Block::threads, residentLineThreads / Block::threads)
    columnTransformKernel(const Columns columns, Complex<float>* spectrum, bool isInverse) {
  extern __shared__ double sharedMemory[];
  Block block(columns, sharedMemory);
  block.load(spectrum);
  block.conjugateIf(isInverse);
  block.transform();
  block.conjugateIf(isInverse);
  block.store(spectrum);
}

/// Transforms, applies the gain and transforms back, which would otherwise be three passes over the memory.
template <class Block, class Columns>
__global__ void __launch_bounds__(Block::threads, residentLineThreads / Block::threads)
    columnGainKernel(const Columns columns, const Complex<float>* source, Complex<float>* result,
                     const __grid_constant__ RadialGain<float> gain) {
  extern __shared__ double sharedMemory[];
  Block block(columns, sharedMemory);
  const float across = gain.squared(block.place.x, 0) + gain.squared(block.place.y, 1);
  if (!__syncthreads_and(!block.place.exists || gain.isNegligibleFrom(across))) {
    block.load(source);
    block.transform();
    UNROLL
    for (int j = 0; j < lineValuesPerThread; ++j) {
      const float frequency = Block::binOf(j) * gain.binWidth(columns.axis);
      block.values[j] = block.values[j] * gain.at(across + frequency * frequency);
    }
    block.conjugateIf(true);
    block.transform();
    block.conjugateIf(true);
  }
  block.store(result);
}

template <class Columns>
auto columnTransformLaunch(std::int64_t length) {
  return launchForLength<Columns::shortest, Columns::longest>(length, [](auto constant) {
    using Block = ColumnBlock<constant, Columns>;
    return lineLaunchOf<Block>(columnTransformKernel<Block, Columns>);
  });
}

template <class Columns>
auto columnGainLaunch(std::int64_t length) {
  return launchForLength<Columns::shortest, Columns::longest>(length, [](auto constant) {
    using Block = ColumnBlock<constant, Columns>;
    return lineLaunchOf<Block>(columnGainKernel<Block, Columns>);
  });
}

}  // namespace inventor_cuda::algorithms
