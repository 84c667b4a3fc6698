#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "algorithms/core/ForEach.h"
#include "algorithms/restore/Patches.h"

namespace inventor_cuda::algorithms {
namespace {

#ifdef __CUDACC__
/// A warp's lanes lie along x, and exchange their sums of squares. Each lane has a column or a bar of samples, whose
/// patches share most of their differences. The outer lanes only supply sums to the inner ones.
template <class Real, bool isVolume>
struct PatchBlock {
  static constexpr int patch = PatchSearch::of(isVolume).patch;
  static constexpr int search = PatchSearch::of(isVolume).search;
  static constexpr int patchZ = isVolume ? patch : 0;
  static constexpr int searchZ = isVolume ? search : 0;
  static constexpr int rows = isVolume ? 4 : 8;  ///< For each thread.
  static constexpr int slices = isVolume ? 4 : 1;
  static constexpr int warpsY = isVolume ? 2 : 4;
  /// The tile must fit 64 KiB of shared memory for doubles too.
  static constexpr int warpsZ = isVolume && sizeof(Real) == 4 ? 2 : 1;

  static constexpr int width = threadsPerWarp - 2 * patch;
  static constexpr int height = warpsY * rows;
  static constexpr int depth = warpsZ * slices;
  static constexpr int tileWidth = threadsPerWarp + 2 * search;
  static constexpr int tileHeight = height + 2 * (patch + search);
  static constexpr int tileSize = tileWidth * tileHeight * (depth + 2 * (patchZ + searchZ));
  static constexpr int threads = threadsPerWarp * warpsY * warpsZ;
  static constexpr int offsets = (2 * search + 1) * (2 * search + 1) * (2 * searchZ + 1);
};

template <class Real, bool isVolume>
__global__ void __launch_bounds__((PatchBlock<Real, isVolume>::threads))
    comparePatches(uint3 firstBlock, const __grid_constant__ Patches<Real> patches) {
  using B = PatchBlock<Real, isVolume>;
  constexpr int spanY = B::rows + 2 * B::patch;
  constexpr int spanZ = B::slices + 2 * B::patchZ;
  extern __shared__ __align__(16) unsigned char patchMemory[];
  Real* const tile = reinterpret_cast<Real*>(patchMemory);
  const std::int64_t left = std::int64_t{firstBlock.x + blockIdx.x} * B::width - B::patch;
  const std::int64_t top = std::int64_t{firstBlock.y + blockIdx.y} * B::height;
  const std::int64_t front = std::int64_t{firstBlock.z + blockIdx.z} * B::depth;
  for (int index = threadIdx.x; index < B::tileSize; index += B::threads) {
    const int row = index / B::tileWidth;
    tile[index] =
        patches.scaledAt(left - B::search + index % B::tileWidth, top - B::patch - B::search + row % B::tileHeight,
                         front - B::patchZ - B::searchZ + row / B::tileHeight);
  }
  __syncthreads();

  const int lane = threadIdx.x % threadsPerWarp;
  const int firstRow = threadIdx.x / threadsPerWarp % B::warpsY * B::rows;
  const int firstSlice = threadIdx.x / threadsPerWarp / B::warpsY * B::slices;
  const auto offsetOf = [](int x, int y, int z) { return (z * B::tileHeight + y) * B::tileWidth + x; };
  const Real* const corner = tile + offsetOf(lane, firstRow, firstSlice);
  Real own[spanY][spanZ];
  UNROLL
  for (int place = 0; place < spanY * spanZ; ++place)
    own[place / spanZ][place % spanZ] =
        corner[offsetOf(B::search, B::search + place / spanZ, B::searchZ + place % spanZ)];

  float sums[B::rows][B::slices]{};
  float weights[B::rows][B::slices]{};
  constexpr int side = 2 * B::search + 1;
  NO_UNROLL
  for (int offset = 0; offset < B::offsets; ++offset) {
    const Real* const other = corner + offsetOf(offset % side, offset / side % side, offset / (side * side));
    float differences[spanY][spanZ];
    float squares[spanY][B::slices];
    UNROLL
    for (int y = 0; y < spanY; ++y) {
      UNROLL
      for (int z = 0; z < spanZ; ++z) differences[y][z] = static_cast<float>(other[offsetOf(0, y, z)] - own[y][z]);
      UNROLL
      for (int z = 0; z < B::slices; ++z) {
        squares[y][z] = differences[y][z] * differences[y][z];
        UNROLL
        for (int k = 1; k <= 2 * B::patchZ; ++k)
          squares[y][z] = fmaf(differences[y][z + k], differences[y][z + k], squares[y][z]);
      }
    }
    UNROLL
    for (int place = 0; place < B::rows * B::slices; ++place) {
      const int y = place / B::slices;
      const int z = place % B::slices;
      float column = squares[y][z];
      UNROLL
      for (int j = 1; j <= 2 * B::patch; ++j) column += squares[y + j][z];
      float weight = -column;
      UNROLL
      for (int i = 1; i <= B::patch; ++i)
        weight = weight - __shfl_up_sync(~0U, column, i) - __shfl_down_sync(~0U, column, i);
      asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(weight));
      sums[y][z] = fmaf(weight, differences[y + B::patch][z + B::patchZ], sums[y][z]);
      weights[y][z] += weight;
    }
  }
  if (lane < B::patch || lane >= B::patch + B::width) return;
  UNROLL
  for (int place = 0; place < B::rows * B::slices; ++place) {
    const int y = place / B::slices;
    const int z = place % B::slices;
    patches.write(left + lane, top + firstRow + y, front + firstSlice + z, sums[y][z], weights[y][z]);
  }
}

template <class Real, bool isVolume>
void comparePatchesOnCuda(Stream stream, const Patches<Real>& patches) {
  using B = PatchBlock<Real, isVolume>;
  const auto blocks = [&](int axis, std::int64_t side) { return divideRoundingUp(patches.size[axis], side); };
  const double instructions =
      B::threads * B::offsets * B::rows * B::slices * (16 + 5 * arithmeticCost(stream.device(), sizeof(Real) == 8));
  launchInPieces(stream, comparePatches<Real, isVolume>,
                 dim3(blocks(0, B::width), blocks(1, B::height), blocks(2, B::depth)), dim3(B::threads),
                 B::tileSize * sizeof(Real), instructions, patches);
}
#endif

}  // namespace

void nonLocalMeans([[maybe_unused]] Stream stream, const ConstArrayView& source, const ArrayView& result,
                   const Strengths& strengths) {
  if (result.layout.sampleCount() == 0) return;
  Dimensions size = result.layout.dimensions;
  std::ranges::stable_partition(size, [](std::int64_t length) { return length > 1; });
  const bool isVolume = size[2] > 1;
  const double patchSamples = std::pow(2 * PatchSearch::of(isVolume).patch + 1, isVolume ? 3 : 2);
  visitPrecision(result.layout.type, [&](auto tag) {
    using Real = typename decltype(tag)::Type;
    for (int part = 0; part < result.layout.components; ++part) {
      const double unit = std::min<double>(strengths[part] * std::sqrt(patchSamples * std::numbers::ln2),
                                           std::numeric_limits<Real>::max());
      const Patches<Real> patches{
          ElementReader(source),       static_cast<Real*>(result.data), size, result.layout.components, part,
          static_cast<Real>(1 / unit), static_cast<Real>(unit)};
#ifdef __CUDACC__
      if (!stream.isHost()) {
        (isVolume ? comparePatchesOnCuda<Real, true> : comparePatchesOnCuda<Real, false>)(stream, patches);
        continue;
      }
#endif
      comparePatchesOnHost(patches);
    }
  });
}

}  // namespace inventor_cuda::algorithms
