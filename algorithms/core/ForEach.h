#pragma once

#include <omp.h>

#include <bit>
#include <cstdint>

#include "algorithms/core/Pieces.h"
#include "algorithms/core/Portable.h"
#include "interop/ArrayView.h"
#include "interop/Stream.h"
#include "interop/Watch.h"

#ifdef __CUDACC__
#include "algorithms/core/Launch.cuh"
#endif

namespace inventor_cuda::algorithms {

/// An upper estimate of the instructions in an operation that has no long loop.
inline constexpr double usualInstructions = 2048;

namespace detail {

template <class Operation>
void forEachOnHost(const Dimensions& size, const Operation& shared) {
  constexpr std::int64_t spanLength = 1 << 14;
  const std::int64_t spansPerRow = divideRoundingUp(size[0], spanLength);
  const std::int64_t spans = spansPerRow * size[1] * size[2];
  const StopCheck isStopped;
  // No exception can leave a parallel region.
  const bool mayStop = omp_get_level() == 0;
  const auto spansPerCheck = divideRoundingUp<std::int64_t>(256, size[0]);
#pragma omp parallel if (size[0] * size[1] * size[2] > spanLength)
  {
    // The operation's writes cannot alias a private copy, so the copy's members stay in registers.
    const Operation operation = shared;  // NOLINT(performance-unnecessary-copy-initialization)
    bool skips = false;
#pragma omp for schedule(static)
    for (std::int64_t span = 0; span < spans; ++span) {
      if (span % spansPerCheck == 0) skips = mayStop && isStopped();
      if (skips) continue;
      const std::int64_t row = span / spansPerRow;
      const std::int64_t y = row % size[1];
      const std::int64_t z = row / size[1];
      const std::int64_t first = span % spansPerRow * spanLength;
      const std::int64_t end = lesserOf(first + spanLength, size[0]);
      for (std::int64_t x = first; x < end; ++x) operation(x, y, z);
    }
  }
  if (mayStop) isStopped.throwIfStopped();
}

#ifdef __CUDACC__
template <class Operation>
__global__ void __launch_bounds__(threadsPerBlock)
    forEachKernel(const Dimensions first, const Dimensions end, const __grid_constant__ Operation operation) {
  const std::int64_t firstX = first[0] + std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::int64_t y = first[1] + blockIdx.y * blockDim.y + threadIdx.y;
  const std::int64_t z = first[2] + blockIdx.z;
  if (y >= end[1]) return;
  for (std::int64_t x = firstX; x < end[0]; x += std::int64_t{gridDim.x} * blockDim.x) operation(x, y, z);
}

__attribute__((noinline)) inline void launchForEach(Stream stream, const Dimensions& whole, const void* kernel,
                                                    const void* operation, double instructions) {
  // Narrow arrays put several rows in a block. Large ones give each thread a few elements, unless an element is costly.
  const bool fillsCard = whole[0] * whole[1] * whole[2] > 1 << 19;
  const std::int64_t elementsPerThread = instructions < 1e5 && fillsCard ? 4 : 1;
  const auto width = static_cast<int>(std::bit_ceil<std::uint64_t>(lesserOf<std::int64_t>(whole[0], threadsPerBlock)));
  const std::int64_t height = threadsPerBlock / width;
  const Pieces pieces(stream.device(), whole, instructions, threadsPerBlock, threadsPerBlock / width);
  for (std::int64_t index = 0; index < pieces.count(); ++index) {
    if (index > 0) checkForStop(stream);
    const auto [first, size] = pieces[index];
    const dim3 blocks(divideRoundingUp(size[0], width * elementsPerThread), divideRoundingUp(size[1], height), size[2]);
    const Dimensions end{first[0] + size[0], first[1] + size[1], first[2] + size[2]};
    const std::array<const void*, 3> arguments{&first, &end, operation};
    launchUntyped(stream, kernel, blocks, dim3(width, height), 0, arguments.data());
  }
}

template <class Operation>
void forEachOnCuda(Stream stream, const Dimensions& whole, const Operation& operation,
                   double instructions = usualInstructions) {
  launchForEach(stream, whole, reinterpret_cast<const void*>(forEachKernel<Operation>), &operation, instructions);
}
#endif

}  // namespace detail

/// Calls `operation(x, y, z)` for every index, in parallel, on the stream's device. Call it from a .cu file.
/// The operation is a struct and not a lambda, since nvcc would call a lambda through a pointer on the CPU.
/// `instructions` is a rough count for one call, which keeps each launch short.
template <class Operation>
void forEach([[maybe_unused]] Stream stream, const Dimensions& size, const Operation& operation,
             [[maybe_unused]] double instructions = usualInstructions) {
  if (size[0] <= 0 || size[1] <= 0 || size[2] <= 0) return;
#ifdef __CUDACC__
  if (!stream.isHost()) return detail::forEachOnCuda(stream, size, operation, instructions);
#endif
  detail::forEachOnHost(size, operation);
}

namespace detail {

template <class Operation>
struct AlongX {
  PORTABLE void operator()(std::int64_t x, std::int64_t /*y*/, std::int64_t /*z*/) const { operation(x); }

  Operation operation;
};

}  // namespace detail

/// Calls `operation(index)` for every index below `count`.
template <class Operation>
void forEachIndex(Stream stream, std::int64_t count, const Operation& operation) {
  forEach(stream, {count, 1, 1}, detail::AlongX<Operation>{operation});
}

}  // namespace inventor_cuda::algorithms
