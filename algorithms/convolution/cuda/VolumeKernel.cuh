#pragma once

#include "algorithms/core/Boundary.h"

/// A line of taps along each axis, in one pass over the memory. VolumePass.cpp gives NVRTC this text with a `Plan` of
/// constants. A block takes a tile through the slices. It filters each along y as it comes from the memory, and along x
/// from shared memory. The sums along z wait in registers.
namespace inventor_cuda::algorithms {

template <class Plan>
struct VolumeArguments {
  const typename Plan::Source* source;
  float* result;
  int size[3];
  int slicesPerBlock;
  float weights[3][Plan::mostTaps];
};

template <class Plan>
PORTABLE void filterVolume(const VolumeArguments<Plan>& arguments) {
  using Source = typename Plan::Source;
  constexpr int reachX = Plan::reach[0];
  constexpr int reachY = Plan::reach[1];
  constexpr int reachZ = Plan::reach[2];
  constexpr int columns = Plan::width + 2 * reachX;
  constexpr int run = 8;
  constexpr int packets = divideRoundingUp(4 + 2 * reachX, 4);
  constexpr bool hasZeros = Plan::boundary == Boundary::ZERO;
  // Two tiles in turn, so that one barrier a slice is enough.
  __shared__ float4 tiles[2][Plan::height][Plan::width / 4 + packets - 1];
  __shared__ __align__(16) int rowStarts[Plan::height + 2 * reachY];

  const auto [width, height, depth] = arguments.size;
  const int left = blockIdx.x * Plan::width;
  const int top = blockIdx.y * Plan::height;
  const int front = blockIdx.z * arguments.slicesPerBlock;
  const int back = lesserOf(front + arguments.slicesPerBlock, depth);
  if (const int row = threadIdx.x; row < Plan::height + 2 * reachY)
    rowStarts[row] = resolve(top + row - reachY, height, Plan::boundary) * width;
  __syncthreads();

  // Along y a thread takes a run of one column.
  const int column = threadIdx.x % columns;
  const int firstRow = threadIdx.x / columns * run;
  const bool hasColumn = firstRow < Plan::height;
  const int fromX = resolve(left + column - reachX, width, Plan::boundary);
  decltype(+Source()) loaded[run + 2 * reachY];
  const auto load = [&](int z) {
    const int fromZ = resolve(z, depth, Plan::boundary);
    const Source* start = arguments.source + std::int64_t{fromZ} * height * width + fromX;
    // Hides the address from the compiler, which would split the sum and spend four instructions on each load.
    asm("" : "+l"(start));
    UNROLL
    for (int row = 0; row < run + 2 * reachY; ++row) {
      const int offset = rowStarts[firstRow + row];
      loaded[row] =
          hasZeros && (fromX < 0 || fromZ < 0 || offset < 0) ? 0 : __ldg(start + static_cast<unsigned>(offset));
    }
  };

  // Along x and z a thread takes four neighbouring samples.
  const int packet = threadIdx.x % (Plan::width / 4);
  const int row = threadIdx.x / (Plan::width / 4);
  const int count = top + row < height ? width - left - 4 * packet : 0;
  float* result = arguments.result + (std::int64_t{front} * height + top + row) * width + left + 4 * packet;
  float sums[2 * reachZ][4]{};

  if (hasColumn) load(front - reachZ);
  NO_UNROLL
  for (int z = front - reachZ; z < back + reachZ; ++z) {
    auto& tile = tiles[z & 1];
    if (hasColumn) {
      UNROLL
      for (int place = 0; place < run; ++place) {
        float sum = arguments.weights[1][0] * static_cast<float>(loaded[place]);
        UNROLL
        for (int tap = 1; tap <= 2 * reachY; ++tap)
          sum += arguments.weights[1][tap] * static_cast<float>(loaded[place + tap]);
        reinterpret_cast<float*>(tile[firstRow + place])[column] = sum;
      }
      // The next slice's loads overlap with the rest of this iteration.
      load(z + 1);
    }
    __syncthreads();

    float values[4 * packets];
    UNROLL
    for (int index = 0; index < packets; ++index) {
      const float4 four = tile[row][packet + index];
      values[4 * index] = four.x, values[4 * index + 1] = four.y, values[4 * index + 2] = four.z,
                 values[4 * index + 3] = four.w;
    }
    float done[4];
    UNROLL
    for (int place = 0; place < 4; ++place) {
      float value = arguments.weights[0][0] * values[place];
      UNROLL
      for (int tap = 1; tap <= 2 * reachX; ++tap) value += arguments.weights[0][tap] * values[place + tap];
      // Each partial sum along z adds its tap and moves up one slot.
      done[place] = sums[2 * reachZ - 1][place] + arguments.weights[2][2 * reachZ] * value;
      UNROLL
      for (int tap = 2 * reachZ - 1; tap > 0; --tap)
        sums[tap][place] = sums[tap - 1][place] + arguments.weights[2][tap] * value;
      sums[0][place] = arguments.weights[2][0] * value;
    }
    if (z < front + reachZ) continue;
    if (Plan::hasWholePackets) {
      if (count > 0) __stcs(reinterpret_cast<float4*>(result), float4{done[0], done[1], done[2], done[3]});
    } else {
      UNROLL
      for (int place = 0; place < 4; ++place) {
        if (place < count) result[place] = done[place];
      }
    }
    result += std::int64_t{height} * width;
  }
}

}  // namespace inventor_cuda::algorithms
