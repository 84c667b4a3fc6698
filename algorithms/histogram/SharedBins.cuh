#pragma once

#include <bit>

#include "algorithms/core/Launch.cuh"
#include "algorithms/histogram/Binning.h"

namespace inventor_cuda::algorithms {

inline constexpr int histogramThreads = 1024;

/// Calls `count(element)` for this thread's share.
template <class T, class Count>
__device__ void forEachOwnElement(const T* elements, std::int64_t total, const Count& count) {
  constexpr int inFlight = 2;
  const std::int64_t thread = std::int64_t{blockIdx.x} * histogramThreads + threadIdx.x;
  const std::int64_t threads = std::int64_t{gridDim.x} * histogramThreads;
  const bool isAligned = reinterpret_cast<std::uintptr_t>(elements) % alignof(Packet<T>) == 0;
  const std::int64_t rounds = isAligned ? total / Packet<T>::size / inFlight / threads : 0;
  for (std::int64_t round = 0; round < rounds; ++round) {
    Packet<T> packets[inFlight];
    UNROLL
    for (int i = 0; i < inFlight; ++i)
      packets[i] = loadOnce(reinterpret_cast<const Packet<T>*>(elements) + (round * inFlight + i) * threads + thread);
    UNROLL
    for (int i = 0; i < inFlight * Packet<T>::size; ++i)
      count(packets[i / Packet<T>::size].values[i % Packet<T>::size]);
  }
  for (std::int64_t index = rounds * inFlight * Packet<T>::size * threads + thread; index < total; index += threads)
    count(elements[index]);
}

/// With a copy of the bins for each lane, no two lanes meet in a bank, so constant data is as quick as any other.
template <class T>
__global__ void __launch_bounds__(histogramThreads)
    sharedBinsKernel(const T* elements, std::int64_t total, const Binning<BinnedAs<T>> binning,
                     const BinnedAs<T>* edges, int copies, double* counts) {
  extern __shared__ double sharedMemory[];
  auto* const sharedEdges = reinterpret_cast<BinnedAs<T>*>(sharedMemory);
  auto* const bins = reinterpret_cast<unsigned*>(sharedEdges + binning.bins);
  for (int bin = threadIdx.x; bin < binning.bins; bin += histogramThreads) sharedEdges[bin] = edges[bin];
  for (int slot = threadIdx.x; slot < binning.bins * copies; slot += histogramThreads) bins[slot] = 0;
  __syncthreads();
  unsigned* const ownBins = bins + threadIdx.x % copies;
  forEachOwnElement(elements, total, [&](T element) {
    if (const int bin = binning.binOf(element, sharedEdges); bin >= 0) atomicAdd(ownBins + bin * copies, 1);
  });
  __syncthreads();
  for (int bin = threadIdx.x; bin < binning.bins; bin += histogramThreads) {
    unsigned sum = 0;
    for (int copy = 0; copy < copies; ++copy) sum += bins[bin * copies + ((copy + bin) & (copies - 1))];
    // Whole numbers add exactly, so the order does not matter.
    if (sum > 0) atomicAdd(counts + bin, sum);
  }
}

/// For more bins than shared memory holds. Equal elements in a row cost one atomic addition.
template <class T>
__global__ void __launch_bounds__(histogramThreads)
    globalBinsKernel(const T* elements, std::int64_t total, const Binning<BinnedAs<T>> binning,
                     const BinnedAs<T>* edges, double* counts) {
  int runBin = -1;
  unsigned run = 0;
  forEachOwnElement(elements, total, [&](T element) {
    const int bin = binning.binOf(element, edges);
    if (bin != runBin && runBin >= 0) atomicAdd(counts + runBin, run);
    run = bin == runBin ? run + 1 : 1;
    runBin = bin;
  });
  if (runBin >= 0) atomicAdd(counts + runBin, run);
}

template <class T>
void countOnCuda(Stream stream, const T* elements, std::int64_t total, const Binning<BinnedAs<T>>& binning,
                 const BinnedAs<T>* edges, double* counts) {
  // Few blocks, since each adds all its bins at the end; but enough that none counts beyond 32 bits.
  const std::int64_t busy = lesserOf<std::int64_t>(2 * stream.device().processors,
                                                   divideRoundingUp<std::int64_t>(total, 16 * histogramThreads));
  const std::int64_t blocks = greaterOf(busy, (total >> 31) + 1);
  const std::size_t bytesPerBin = maxSharedBytes / binning.bins;
  if (bytesPerBin < sizeof(*edges) + sizeof(unsigned))
    return launch(stream, globalBinsKernel<T>, blocks, histogramThreads, elements, total, binning, edges, counts);
  const int copies = lesserOf<int>(std::bit_floor((bytesPerBin - sizeof(*edges)) / sizeof(unsigned)), threadsPerWarp);
  launchWithShared(stream, sharedBinsKernel<T>, blocks, histogramThreads,
                   binning.bins * (sizeof(*edges) + copies * sizeof(unsigned)), elements, total, binning, edges, copies,
                   counts);
}

}  // namespace inventor_cuda::algorithms
