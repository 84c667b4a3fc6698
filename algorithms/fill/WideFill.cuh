#pragma once

#include "algorithms/core/Launch.cuh"
#include "algorithms/fill/Fill.h"

namespace inventor_cuda::algorithms {

using Bytes16 = Packet<std::byte>;

inline constexpr int packetsPerThread = 4;
inline constexpr std::int64_t packetsPerBlock = threadsPerBlock * packetsPerThread;

/// Each block fills a stretch of one row with 16-byte stores. A row's first block also fills its ragged ends.
static __global__ void __launch_bounds__(threadsPerBlock)
    wideFillKernel(const PitchedRegion region, const unsigned blocksPerRow, const __grid_constant__ Bytes16 pattern) {
  const unsigned stretch = blockIdx.x % blocksPerRow;
  std::byte* const row = region.start + blockIdx.x / blocksPerRow * region.rowPitch + blockIdx.y * region.slicePitch;
  const auto head = static_cast<unsigned>(-reinterpret_cast<std::uintptr_t>(row) % Bytes16::size);
  const std::int64_t packetCount = (region.rowBytes - head) / Bytes16::size;
  auto* const packets = reinterpret_cast<uint4*>(row + head);
  const uint4 value = *reinterpret_cast<const uint4*>(&pattern);

  UNROLL
  for (int step = 0; step < packetsPerThread; ++step) {
    const std::int64_t index = stretch * packetsPerBlock + step * threadsPerBlock + threadIdx.x;
    if (index < packetCount) packets[index] = value;
  }
  if (stretch == 0 && threadIdx.x < Bytes16::size) {
    const std::int64_t tail = head + packetCount * Bytes16::size + threadIdx.x;
    if (threadIdx.x < head) row[threadIdx.x] = pattern.values[threadIdx.x];
    if (tail < region.rowBytes) row[tail] = pattern.values[threadIdx.x];
  }
}

inline std::int64_t blocksPerRowOf(const PitchedRegion& region) {
  return divideRoundingUp(region.rowBytes, packetsPerBlock * Bytes16::size);
}

inline bool suitsWideFill(const PitchedRegion& region, std::span<const std::byte> pattern) {
  constexpr std::int64_t shortestRowWorthABlock = 512;
  return Bytes16::size % pattern.size() == 0 && region.rowBytes >= shortestRowWorthABlock &&
         region.slices <= maxBlocksYZ && blocksPerRowOf(region) * region.rows <= maxBlocksX;
}

/// Every row must start at a multiple of the pattern's size, so that all packets hold the same bytes.
inline void fillWide(Stream stream, const PitchedRegion& region, std::span<const std::byte> pattern) {
  Bytes16 packet{};
  for (std::size_t byte = 0; byte < Bytes16::size; ++byte) packet.values[byte] = pattern[byte % pattern.size()];
  const auto blocksPerRow = static_cast<unsigned>(blocksPerRowOf(region));
  launch(stream, wideFillKernel, dim3(blocksPerRow * region.rows, region.slices), threadsPerBlock, region, blocksPerRow,
         packet);
}

}  // namespace inventor_cuda::algorithms
