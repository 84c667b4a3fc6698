#include <vector>

#include "algorithms/core/ForEach.h"
#include "algorithms/median/Counting.h"
#include "interop/Watch.h"

namespace inventor_cuda::algorithms {
namespace {

/// A run of results along the sliding axis. Along x, each component has its own run.
struct MedianRun {
  PORTABLE MedianRun(const SlidingGrid& sliding, std::int64_t index, std::int64_t mostLength) {
    const MedianGrid<std::int32_t>& grid = sliding.grid;
    const std::int64_t components = grid.keyStride[0];
    Dimensions at{};
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t group = axis == 0 ? components : 1;
      const bool slides = axis == sliding.along;
      const std::int64_t places =
          slides ? divideRoundingUp(grid.size[axis] / group, mostLength) * group : grid.size[axis];
      const std::int64_t place = index % places;
      index /= places;
      at[axis] = slides ? place / group * mostLength * group + place % group : place;
      if (slides) length = static_cast<int>(lesserOf(mostLength, grid.size[axis] / group - at[axis] / group));
    }
    keys = grid.windowAt(at[0], at[1], at[2]);
    result = grid.resultAt(at[0], at[1], at[2]);
    resultStride = sliding.along == 0 ? components : sliding.along == 1 ? grid.size[0] : grid.size[0] * grid.size[1];
  }

  static std::int64_t countOf(const SlidingGrid& sliding, std::int64_t mostLength) {
    const Dimensions& size = sliding.grid.size;
    const std::int64_t length = size[sliding.along] / (sliding.along == 0 ? sliding.grid.keyStride[0] : 1);
    return size[0] * size[1] * size[2] / length * divideRoundingUp(length, mostLength);
  }

  const std::int32_t* keys;
  std::int64_t result;
  std::int64_t resultStride;
  int length = 0;
};

/// Keeps the last median and the count of keys below it, since the next median is usually close.
class SlidingHistogram {
 public:
  void add(const std::int32_t* keys, const std::vector<std::int64_t>& face, std::int32_t lowest, int change) {
    int below = 0;
    for (const std::int64_t offset : face) {
      const int value = keys[offset] - lowest;
      counts_[value] += change;
      groups_[value / groupSize] += change;
      below += value < median_ ? 1 : 0;
    }
    below_ += change * below;
  }

  int valueAt(int rank) {
    while (below_ > rank) {
      const bool skips = median_ % groupSize == 0 && below_ - groups_[median_ / groupSize - 1] > rank;
      median_ -= skips ? groupSize : 1;
      below_ -= skips ? groups_[median_ / groupSize] : counts_[median_];
    }
    while (below_ + counts_[median_] <= rank) {
      const bool skips = median_ % groupSize == 0 && below_ + groups_[median_ / groupSize] <= rank;
      below_ += skips ? groups_[median_ / groupSize] : counts_[median_];
      median_ += skips ? groupSize : 1;
    }
    return median_;
  }

 private:
  static constexpr int groupSize = 32;

  std::vector<int> counts_ = std::vector<int>(1 << 16);
  std::vector<int> groups_ = std::vector<int>((1 << 16) / groupSize);
  int median_ = 0;
  int below_ = 0;
};

#ifdef __CUDACC__
constexpr int countingWarps = 4;

/// Returns the bin that holds the key of this rank, and changes `rank` to the rank within that bin. Each lane takes
/// eight of the 256 bins.
__device__ int findBin(const int* counts, int& rank) {
  const unsigned lane = threadIdx.x;
  const Packet<int> own[]{reinterpret_cast<const Packet<int>*>(counts)[2 * lane],
                          reinterpret_cast<const Packet<int>*>(counts)[2 * lane + 1]};
  int sum = 0;
  UNROLL
  for (int bin = 0; bin < 8; ++bin) sum += own[bin / 4].values[bin % 4];
  int upTo = sum;
  UNROLL
  for (int distance = 1; distance < threadsPerWarp; distance *= 2) {
    const int earlier = __shfl_up_sync(~0U, upTo, distance);
    if (lane >= distance) upTo += earlier;
  }
  const int owner = __popc(__ballot_sync(~0U, upTo <= rank));
  int left = rank - (upTo - sum);
  int found = 8 * lane;
  bool isFurther = true;
  UNROLL
  for (int bin = 0; bin < 7; ++bin) {
    const int count = own[bin / 4].values[bin % 4];
    isFurther &= left >= count;
    left -= isFurther ? count : 0;
    found += isFurther;
  }
  rank = __shfl_sync(~0U, left, owner);
  return __shfl_sync(~0U, found, owner);
}

/// A warp takes one run. For 16-bit data it counts all high bytes, and the low bytes of the keys that share the
/// median's high byte. It reads the whole window again only when that high byte changes.
template <bool isWide>
__global__ void __launch_bounds__(countingWarps* threadsPerWarp)
    countingKernel(uint3 firstBlock, const __grid_constant__ SlidingGrid sliding, std::int64_t runs, int runLength) {
  __shared__ __align__(16) int histograms[countingWarps][2][256];
  const std::int64_t index = std::int64_t{firstBlock.x + blockIdx.x} * countingWarps + threadIdx.y;
  if (index >= runs) return;
  const MedianGrid<std::int32_t>& grid = sliding.grid;
  const MedianRun run(sliding, index, runLength);
  auto& [coarse, fine] = histograms[threadIdx.y];
  const auto clear = [](int* counts) {
    __syncwarp();
    for (int bin = threadIdx.x; bin < 256; bin += threadsPerWarp) counts[bin] = 0;
    __syncwarp();
  };

  const std::int64_t step = grid.keyStride[sliding.along];
  const auto depth = static_cast<int>(grid.window[sliding.along]);
  const auto width = static_cast<int>(grid.window[sliding.first]);
  const auto height = static_cast<int>(grid.window[sliding.second]);
  const std::int64_t across = grid.keyStride[sliding.first];
  const std::int64_t down = grid.keyStride[sliding.second];
  const int firstU = threadIdx.x % width;
  const int stepU = threadsPerWarp % width;
  const std::int64_t start = firstU * across + threadIdx.x / width * down;
  const std::int64_t advance = stepU * across + threadsPerWarp / width * down;
  const auto forEachInFace = [&](const std::int32_t* keys, const auto& visit) {
    keys += start;
    for (int place = threadIdx.x, u = firstU; place < width * height; place += threadsPerWarp) {
      visit(keys);
      u += stepU;
      keys += u < width ? advance : advance + down - width * across;
      u -= u < width ? 0 : width;
    }
  };

  int highByte = -1;
  const auto count = [&](std::int32_t key, int change) {
    const int value = key - sliding.lowest;
    atomicAdd(&coarse[isWide ? value >> 8 : value], change);
    if (isWide && value >> 8 == highByte) atomicAdd(&fine[value & 255], change);
  };
  clear(coarse);
  forEachInFace(run.keys, [&](const std::int32_t* keys) {
    for (int layer = 0; layer < depth; ++layer) count(keys[layer * step], 1);
  });
  for (int place = 0;; ++place) {
    const std::int32_t* const window = run.keys + place * step;
    __syncwarp();
    int rank = width * height * depth / 2;
    int value = findBin(coarse, rank);
    if (isWide && value != highByte) {
      highByte = value;
      clear(fine);
      forEachInFace(window, [&, base = sliding.lowest + (value << 8)](const std::int32_t* keys) {
#pragma unroll 4
        for (int layer = 0; layer < depth; ++layer) {
          if (const unsigned low = keys[layer * step] - base; low < 256) atomicAdd(&fine[low], 1);
        }
      });
      __syncwarp();
    }
    if (isWide) value = value << 8 | findBin(fine, rank);
    if (threadIdx.x == 0) grid.result.store(run.result + place * run.resultStride, value + sliding.lowest);
    if (place + 1 == run.length) return;
    __syncwarp();
    forEachInFace(window, [&](const std::int32_t* keys) {
      const std::int32_t leaving = keys[0];
      const std::int32_t entering = keys[depth * step];
      if (leaving == entering) return;
      count(leaving, -1);
      count(entering, 1);
    });
  }
}
#endif

}  // namespace

SlidingGrid::SlidingGrid(const MedianGrid<std::int32_t>& whole, bool prefersX)
    : grid(whole),
      lowest(whole.result.type == ElementType::INT8    ? INT8_MIN
             : whole.result.type == ElementType::INT16 ? INT16_MIN
                                                       : 0) {
  for (int axis = 1; axis < 3; ++axis) {
    if (grid.window[axis] > grid.window[along] || (grid.window[axis] == grid.window[along] && !prefersX)) along = axis;
  }
  first = along == 0 ? 1 : 0;
  second = 3 - along - first;
}

void countOnHost(const SlidingGrid& sliding) {
  constexpr std::int64_t runLength = 4096;
  const MedianGrid<std::int32_t>& grid = sliding.grid;
  std::vector<std::int64_t> face;
  for (std::int64_t v = 0; v < grid.window[sliding.second]; ++v) {
    for (std::int64_t u = 0; u < grid.window[sliding.first]; ++u)
      face.push_back(u * grid.keyStride[sliding.first] + v * grid.keyStride[sliding.second]);
  }
  const std::int64_t step = grid.keyStride[sliding.along];
  const std::int64_t depth = grid.window[sliding.along];
  const std::int64_t runs = MedianRun::countOf(sliding, runLength);
  const StopCheck isStopped;
#pragma omp parallel
  {
    SlidingHistogram histogram;
#pragma omp for schedule(static)
    for (std::int64_t index = 0; index < runs; ++index) {
      if (isStopped()) continue;
      const MedianRun run(sliding, index, runLength);
      for (std::int64_t layer = 0; layer < run.length + 2 * depth - 1; ++layer) {
        if (layer >= depth) histogram.add(run.keys + (layer - depth) * step, face, sliding.lowest, -1);
        if (layer >= run.length + depth - 1) continue;
        histogram.add(run.keys + layer * step, face, sliding.lowest, 1);
        if (const std::int64_t place = layer + 1 - depth; place >= 0)
          grid.result.store(run.result + place * run.resultStride,
                            histogram.valueAt(static_cast<int>(grid.windowCount() / 2)) + sliding.lowest);
      }
    }
  }
}

#ifdef __CUDACC__
void countOnCuda(Stream stream, const SlidingGrid& sliding) {
  const MedianGrid<std::int32_t>& grid = sliding.grid;
  // At worst each result costs a lane this many loads, one after the other.
  const std::int64_t depth = grid.window[sliding.along];
  const std::int64_t loads = divideRoundingUp<std::int64_t>(grid.windowCount() / depth, threadsPerWarp) * depth;
  // A run is long enough to repay counting its first window, and short enough for the display's watchdog.
  const auto runLength = static_cast<int>(std::min(clamped<std::int64_t>(8 * depth, 64, 256), (1 << 22) / loads));

  const std::int64_t runs = MedianRun::countOf(sliding, runLength);
  const double instructions = countingWarps * runLength * (8.0 * threadsPerWarp * static_cast<double>(loads) + 4096);
  launchInPieces(stream, sizeOf(grid.result.type) == 2 ? countingKernel<true> : countingKernel<false>,
                 divideRoundingUp<std::int64_t>(runs, countingWarps), dim3(threadsPerWarp, countingWarps), 0,
                 instructions, sliding, runs, runLength);
}
#endif

}  // namespace inventor_cuda::algorithms
