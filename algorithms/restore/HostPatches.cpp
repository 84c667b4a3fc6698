#include <array>
#include <bit>
#include <numbers>

#include "algorithms/core/Vectorized.h"
#include "algorithms/restore/Patches.h"
#include "interop/Watch.h"

namespace inventor_cuda::algorithms {
namespace {

/// 2^-power for power >= 0, to a relative error of 3e-6. Unlike std::exp2, this can be vectorised.
float exp2Negative(float power) {
  const float bounded = lesserOf(power, 100.0F);
  const auto whole = static_cast<int>(bounded + 0.5F);  // NOLINT(bugprone-incorrect-roundings)
  const float t = (static_cast<float>(whole) - bounded) * std::numbers::ln2_v<float>;
  const float rest = 1 + t * (1 + t * (1.0F / 2 + t * (1.0F / 6 + t * (1.0F / 24 + t * (1.0F / 120)))));
  return rest * std::bit_cast<float>(whole < 60 ? (127 - whole) << 23 : 0);
}

/// A box that stays in the cache. Its rows are whole vectors, so all samples get the same instructions.
template <class Real, bool isVolume>
class PatchBox {
 public:
  static constexpr int width = 32;
  static constexpr int height = isVolume ? 8 : 32;
  static constexpr int depth = isVolume ? 8 : 1;

  void run(const Patches<Real>& patches, const Dimensions& first) {
    for (int index = 0; Real & sample : tile_) {
      const int row = index / tileWidth;
      sample = patches.scaledAt(first[0] - reach + index++ % tileWidth, first[1] - reach + row % tileHeight,
                                first[2] - reachZ + row / tileHeight);
    }
    sums_ = weights_ = {};
    vectorized([&] {
      constexpr int side = 2 * search + 1;
      for (int offset = 0; offset < side * side * (isVolume ? side : 1); ++offset)
        add(offsetOf(offset % side - search, offset / side % side - search,
                     isVolume ? offset / side / side - search : 0));
    });
    for (int index = 0; index < width * height * depth; ++index) {
      patches.write(first[0] + index % width, first[1] + index / width % height, first[2] + index / width / height,
                    sums_[index], weights_[index]);
    }
  }

 private:
  static constexpr int patch = PatchSearch::of(isVolume).patch;
  static constexpr int search = PatchSearch::of(isVolume).search;
  static constexpr int reach = patch + search;
  static constexpr int patchZ = isVolume ? patch : 0;
  static constexpr int reachZ = isVolume ? reach : 0;
  static constexpr int tileWidth = width + 2 * reach;
  static constexpr int tileHeight = height + 2 * reach;
  static constexpr int spanY = height + 2 * patch;
  static constexpr int spanZ = depth + 2 * patchZ;

  static constexpr int offsetOf(int x, int y, int z) { return (z * tileHeight + y) * tileWidth + x; }

  void add(int offset) {
    for (int row = 0; row < spanY * spanZ; ++row) {
      const Real* const own = &tile_[offsetOf(search, search + row % spanY, reachZ - patchZ + row / spanY)];
#pragma omp simd
      for (int x = 0; x < width; ++x) {
        float sum = 0;
#pragma GCC unroll 5
        for (int i = 0; i <= 2 * patch; ++i) {
          const auto difference = static_cast<float>(own[x + i + offset] - own[x + i]);
          sum += difference * difference;
        }
        squares_[row * width + x] = sum;
      }
    }
    for (int row = 0; row < height * depth; ++row) {
      const Real* const own = &tile_[offsetOf(reach, reach + row % height, reachZ + row / height)];
      const float* const squares = &squares_[(row / height * spanY + row % height) * width];
#pragma omp simd
      for (int x = 0; x < width; ++x) {
        constexpr int side = 2 * patch + 1;
        float sum = 0;
#pragma GCC unroll 9
        for (int j = 0; j < side * (2 * patchZ + 1); ++j) sum += squares[(j / side * spanY + j % side) * width + x];
        const float weight = exp2Negative(sum);
        sums_[row * width + x] += weight * static_cast<float>(own[x + offset] - own[x]);
        weights_[row * width + x] += weight;
      }
    }
  }

  std::array<Real, std::size_t{tileWidth} * tileHeight*(depth + 2 * reachZ)> tile_;
  std::array<float, std::size_t{width} * spanY * spanZ> squares_;
  std::array<float, std::size_t{width} * height * depth> sums_;
  std::array<float, std::size_t{width} * height * depth> weights_;
};

template <class Box, class Real>
void forEachPatchBox(const Patches<Real>& patches) {
  const auto across = divideRoundingUp<std::int64_t>(patches.size[0], Box::width);
  const auto down = divideRoundingUp<std::int64_t>(patches.size[1], Box::height);
  const std::int64_t count = across * down * divideRoundingUp<std::int64_t>(patches.size[2], Box::depth);
  const StopCheck isStopped;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (std::int64_t index = 0; index < count; ++index) {
    if (isStopped()) continue;
    Box box;  // NOLINT(cppcoreguidelines-pro-type-member-init): run() fills it.
    box.run(patches,
            {index % across * Box::width, index / across % down * Box::height, index / across / down * Box::depth});
  }
  isStopped.throwIfStopped();
}

}  // namespace

template <class Real>
void comparePatchesOnHost(const Patches<Real>& patches) {
  patches.size[2] > 1 ? forEachPatchBox<PatchBox<Real, true>>(patches)
                      : forEachPatchBox<PatchBox<Real, false>>(patches);
}

template void comparePatchesOnHost(const Patches<float>&);
template void comparePatchesOnHost(const Patches<double>&);

}  // namespace inventor_cuda::algorithms
