#pragma once

#include <cub/warp/warp_reduce.cuh>

#include "algorithms/core/Launch.cuh"
#include "algorithms/reduce/Reduction.h"
#include "interop/Budget.h"

/// The first kernel gathers parts of each result, and the second merges them in a fixed order.
/// Atomics would be shorter, and would not repeat bit for bit.
namespace inventor_cuda::algorithms {

inline constexpr int packetsInFlight = 4;

/// Merges the moments of all threads of a block. Thread 0 gets the result.
template <class Value>
__device__ Moments<Value> mergeBlock(Moments<Value> own) {
  using WarpReduce = cub::WarpReduce<Moments<Value>>;
  constexpr int maxWarps = threadsPerBlock / threadsPerWarp;
  __shared__ typename WarpReduce::TempStorage storage[maxWarps];
  __shared__ Moments<Value> ofWarp[maxWarps];
  const unsigned warp = threadIdx.x / threadsPerWarp;
  own = WarpReduce(storage[warp]).Reduce(own, Merge{});
  if (blockDim.x == threadsPerWarp) return own;
  if (threadIdx.x % threadsPerWarp == 0) ofWarp[warp] = own;
  __syncthreads();
  if (warp != 0) return own;
  return WarpReduce(storage[0]).Reduce(ofWarp[threadIdx.x % maxWarps], Merge{}, maxWarps);
}

template <class Value>
__device__ __noinline__ void deliver(const Reduction& reduction, Moments<Value>* parts, std::int64_t splits,
                                     std::int64_t result, std::int64_t split, const Moments<Value>& moments) {
  if (splits > 1) {
    parts[result * splits + split] = moments;
  } else {
    reduction.finish(result, moments);
  }
}

template <bool sparesDoubles, int size, class T>
__device__ void addGroup(Accumulator<T>& accumulator, const T* values) {
  if constexpr (sparesDoubles) {
    accumulator.template addSparingDoubles<size>(values);
  } else {
    accumulator.template addGroup<size>(values);
  }
}

/// For values that lie side by side: gridDim.y blocks share a result, and read it in packets.
template <class T, bool sparesDoubles>
__global__ void __launch_bounds__(threadsPerBlock)
    gatherRuns(const __grid_constant__ Reduction reduction, Moments<Wide<T>>* parts) {
  constexpr int packetSize = Packet<T>::size;
  const T* const run = static_cast<const T*>(reduction.source) + blockIdx.x * reduction.length;
  const auto misalignment =
      static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(run) % sizeof(Packet<T>) / sizeof(T));
  const std::int64_t head = lesserOf(misalignment, reduction.length);
  const std::int64_t packetCount = (reduction.length - head) / packetSize;
  const auto* const packets = reinterpret_cast<const Packet<T>*>(run + head);
  const std::int64_t tile = std::int64_t{blockDim.x} * packetsInFlight;

  Accumulator<T> accumulator(reduction.skipsInfinity);
  std::int64_t index = blockIdx.y * tile + threadIdx.x;
  for (; index + (packetsInFlight - 1) * blockDim.x < packetCount; index += gridDim.y * tile) {
    T loaded[packetsInFlight * packetSize];
    UNROLL
    for (int i = 0; i < packetsInFlight; ++i) {
      const Packet<T> packet = packets[index + i * blockDim.x];
      memcpy(loaded + i * packetSize, &packet, sizeof(packet));
    }
    addGroup<sparesDoubles, packetsInFlight * packetSize>(accumulator, loaded);
  }
  for (; index < packetCount; index += blockDim.x) {
    const Packet<T> last = packets[index];
    addGroup<sparesDoubles, packetSize>(accumulator, last.values);
  }
  if (blockIdx.y == 0) {
    const std::int64_t tail = head + packetCount * packetSize + threadIdx.x;
    if (threadIdx.x < head) accumulator.add(run[threadIdx.x]);
    if (tail < reduction.length) accumulator.add(run[tail]);
  }
  const Moments<Wide<T>> moments = mergeBlock(accumulator.moments());
  if (threadIdx.x == 0) deliver(reduction, parts, gridDim.y, blockIdx.x, blockIdx.y, moments);
}

/// For values that lie apart: `splits` threads share a result, and neighbouring threads read neighbours.
template <class T, bool sparesDoubles>
__global__ void __launch_bounds__(threadsPerBlock)
    gatherColumns(const __grid_constant__ Reduction reduction, Moments<Wide<T>>* parts, std::int64_t splits) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::int64_t step = splits * reduction.inner;
  const std::int64_t outer = thread / step;
  if (outer >= reduction.outer) return;
  const std::int64_t count = reduction.length * reduction.inner;
  const T* const values = static_cast<const T*>(reduction.source) + outer * count;

  Accumulator<T> accumulator(reduction.skipsInfinity);
  std::int64_t index = thread % step;
  const auto addGroups = [&](auto groupSize) {
    for (; index + (groupSize - 1) * step < count; index += groupSize * step) {
      T loaded[groupSize];
      UNROLL
      for (int i = 0; i < groupSize; ++i) loaded[i] = values[index + i * step];
      addGroup<sparesDoubles, groupSize>(accumulator, loaded);
    }
  };
  // Each group costs a few double operations, so larger groups are cheaper.
  if constexpr (sparesDoubles) addGroups(std::integral_constant<int, 64 / sizeof(T)>());
  addGroups(std::integral_constant<int, packetsInFlight>());
  for (; index < count; index += step) accumulator.add(values[index]);
  deliver(reduction, parts, splits, outer * reduction.inner + thread % reduction.inner, thread % step / reduction.inner,
          accumulator.moments());
}

template <class Value>
__global__ void __launch_bounds__(threadsPerBlock)
    mergeParts(const __grid_constant__ Reduction reduction, const Moments<Value>* parts, std::int64_t splits) {
  Moments<Value> own{};
  for (std::int64_t split = threadIdx.x; split < splits; split += blockDim.x) {
    own = Merge{}(own, parts[blockIdx.x * splits + split]);
  }
  own = mergeBlock(own);
  if (threadIdx.x == 0) reduction.finish(blockIdx.x, own);
}

template <class T, bool sparesDoubles>
void reduceOnCuda(Stream stream, const Reduction& reduction, Buffer& scratch) {
  using Part = Moments<Wide<T>>;
  constexpr std::int64_t blocksPerProcessor = 4;
  constexpr std::int64_t shortestRun = 64;
  constexpr std::int64_t shortestColumn = 64;
  constexpr std::int64_t blockTile = threadsPerBlock * packetsInFlight * Packet<T>::size;
  const std::int64_t wantedBlocks = stream.context().device().processors * blocksPerProcessor;
  const std::int64_t results = reduction.resultCount();
  const bool inRuns = reduction.inner == 1 && reduction.length >= shortestRun;

  const std::int64_t splits = greaterOf<std::int64_t>(
      inRuns ? lesserOf(wantedBlocks / results, reduction.length / blockTile)
             : lesserOf(wantedBlocks * threadsPerBlock / results, reduction.length / shortestColumn),
      1);
  // Room for the most parts there can be, so that a length which varies allocates once, unless the budget is tight.
  const std::int64_t room = lesserOf<std::int64_t>(wantedBlocks * (inRuns ? 1 : threadsPerBlock),
                                                   Budget::of(stream.context()).bytes / 64 / sizeof(Part));
  Part* const parts =
      splits > 1 ? scratch.reserveFor<Part>(stream.context(), greaterOf(room, results * splits)) : nullptr;
  if (inRuns) {
    const int threads = reduction.length < 2 * blockTile ? threadsPerWarp : threadsPerBlock;
    launch(stream, gatherRuns<T, sparesDoubles>, dim3(results, splits), threads, reduction, parts);
  } else {
    const std::int64_t blocks = divideRoundingUp<std::int64_t>(results * splits, threadsPerBlock);
    launch(stream, gatherColumns<T, sparesDoubles>, blocks, threadsPerBlock, reduction, parts, splits);
  }
  if (parts) {
    const int threads = splits <= threadsPerBlock ? threadsPerWarp : threadsPerBlock;
    launch(stream, mergeParts<Wide<T>>, results, threads, reduction, parts, splits);
  }
}

}  // namespace inventor_cuda::algorithms
