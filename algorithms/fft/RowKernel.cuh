#pragma once

#include "algorithms/fft/LineLaunch.cuh"
#include "algorithms/fft/Strips.h"

/// Transforms between real rows and their half spectra in strips. Rows a and b make one complex line, a + ib, whose
/// spectrum Z gives theirs: A[k] is (Z[k] + conj Z[-k]) / 2, and B[k] is (Z[k] - conj Z[-k]) / 2i.
namespace inventor_cuda::algorithms {

/// One thread's part in a block's pairs of rows. A plane holds a whole number of blocks.
template <int length>
class RowBlock {
 public:
  using Fft = BlockFft<length, lineValuesPerThread>;
  static constexpr int lines = greaterOf(128 / Fft::threads, 1);
  static constexpr int threads = lines * Fft::threads;
  static dim3 shape() { return {Fft::threads, lines}; }

  /// The last of a thread's values that lies in the half spectrum, and only for thread 0.
  static constexpr int middle = Fft::perThread / 2;
  using BinsOfPair = Packet<Complex<float>>;

  struct Shared {
    typename Fft::Shared lines[RowBlock::lines];
    Complex<float> roots[Fft::threads];
  };

  __device__ RowBlock(const Strips& strips, double* memory)
      : strips_(strips), y_(2 * (blockIdx.x * lines + threadIdx.y)), shared_(*reinterpret_cast<Shared*>(memory)) {}

  /// Call it after the loads, whose wait then hides that for the roots.
  __device__ Fft prepareFft() const {
    if (threadIdx.y == 0) shared_.roots[threadIdx.x] = Fft::rootAt(threadIdx.x);
    return Fft(shared_.lines[threadIdx.y], shared_.roots, threadIdx.x);
  }

  __device__ std::int64_t indexOfSample(int j, int row) const {
    return (std::int64_t{blockIdx.y} * strips_.height + y_) * length + threadIdx.x + (row * length + j * Fft::threads);
  }

  __device__ bool hasBin(int j) const { return xOf(j) < strips_.width; }
  /// In pairs.
  __device__ std::int64_t indexOfBins(int j) const {
    return blockIdx.y * (strips_.planeSize / 2) + strips_.indexOf(xOf(j), y_) / 2;
  }

 private:
  static __device__ int xOf(int j) { return threadIdx.x + j * Fft::threads; }

  Strips strips_;
  int y_;
  Shared& shared_;
};

template <class Block>
__global__ void __launch_bounds__(Block::threads, residentLineThreads / Block::threads)
    fromRowsKernel(const Strips strips, const float* rows, Complex<float>* spectrum) {
  extern __shared__ double sharedMemory[];
  const Block block(strips, sharedMemory);
  typename Block::Fft::Values values;
  UNROLL
  for (int j = 0; j < lineValuesPerThread; ++j)
    values[j] = {__ldcs(rows + block.indexOfSample(j, 0)), __ldcs(rows + block.indexOfSample(j, 1))};
  const auto fft = block.prepareFft();
  fft.transform(values);
  typename Block::Fft::Values opposite;
  fft.mirror(values, opposite);
  auto* const bins = reinterpret_cast<typename Block::BinsOfPair*>(spectrum);
  UNROLL
  for (int j = 0; j <= Block::middle; ++j) {
    const Complex<float> here = values[j] * 0.5F;
    const Complex<float> there = opposite[j] * 0.5F;
    if (block.hasBin(j))
      bins[block.indexOfBins(j)] = {
          {{here.re + there.re, here.im - there.im}, {here.im + there.im, there.re - here.re}}};
  }
}

template <class Block>
__global__ void __launch_bounds__(Block::threads, residentLineThreads / Block::threads)
    toRowsKernel(const Strips strips, const Complex<float>* spectrum, float* rows) {
  extern __shared__ double sharedMemory[];
  const Block block(strips, sharedMemory);
  const auto* const bins = reinterpret_cast<const typename Block::BinsOfPair*>(spectrum);
  typename Block::BinsOfPair loaded[Block::middle + 1]{};
  UNROLL
  for (int j = 0; j <= Block::middle; ++j) {
    if (block.hasBin(j)) loaded[j] = bins[block.indexOfBins(j)];
  }
  const auto fft = block.prepareFft();
  // Both are conjugates, since the inverse is the forward transform between two conjugations.
  typename Block::Fft::Values values;
  typename Block::Fft::Values opposite{};
  UNROLL
  for (int j = 0; j <= Block::middle; ++j) {
    const auto [a, b] = loaded[j].values;
    values[j] = {a.re - b.im, -a.im - b.re};
    opposite[j] = {a.re + b.im, a.im - b.re};
  }
  typename Block::Fft::Values mirrored;
  fft.mirror(opposite, mirrored);
  UNROLL
  for (int j = Block::middle; j < lineValuesPerThread; ++j) values[j] = mirrored[j];
  fft.transform(values);
  UNROLL
  for (int j = 0; j < lineValuesPerThread; ++j) {
    __stcs(rows + block.indexOfSample(j, 0), values[j].re);
    __stcs(rows + block.indexOfSample(j, 1), -values[j].im);
  }
}

}  // namespace inventor_cuda::algorithms
