#include "algorithms/core/ForEach.h"
#include "algorithms/volume/PixelRays.h"

namespace inventor_cuda::algorithms {
namespace {

#ifdef __CUDACC__
/// A warp takes a tile of 8 by 4 pixels, whose rays read the same samples and end at about the same time.
constexpr int tileWidth = 8;
constexpr int tileHeight = 16;

/// Rays wait for textures, so more warps repay a few spilled registers. With 0 the compiler chooses.
template <class Marcher>
constexpr int residentTiles = 5;
template <>
constexpr int residentTiles<CompositeMarcher<1, false>> = 8;
template <bool isTinted>
constexpr int residentTiles<CompositeMarcher<1, false, true, isTinted>> = 7;
template <>
constexpr int residentTiles<Projections> = 0;

template <class Marcher>
__global__ void __launch_bounds__(tileWidth* tileHeight, residentTiles<Marcher>)
    rayKernel(uint3 firstBlock, const __grid_constant__ PixelRays pixels, const __grid_constant__ VolumeList volumes) {
  // A texture unit serves four threads at once, and those of a square share more texels than those of a row.
  const unsigned thread = threadIdx.x;
  const int x = (firstBlock.x + blockIdx.x) * tileWidth + thread % 2 + thread / 4 % 4 * 2;
  const int y = (firstBlock.y + blockIdx.y) * tileHeight + thread / 2 % 2 + thread / 16 * 2;
  if (x < pixels.layer.width && y < pixels.layer.height) pixels.draw<Marcher>(x, y, volumes);
}

void drawOnCuda(Stream stream, const PixelRays& pixels, const VolumeList& volumes) {
  const dim3 tiles(divideRoundingUp(pixels.layer.width, tileWidth), divideRoundingUp(pixels.layer.height, tileHeight));
  // Where volumes mix, each takes the steps of the finest.
  float steps = 0;
  for (const VolumeRays& rays : std::span(volumes.items.data(), volumes.count)) {
    // Bricks have about a sample for each pixel, and their rays take a few steps for each pixel of the width.
    const float samples = rays.volume.pages ? lesserOf(rays.diagonal, 4.0F * pixels.layer.width) : rays.diagonal;
    steps = greaterOf(steps, samples / rays.step + 1);
  }
  constexpr double instructionsPerStep = 100;
  visitMarcher(volumes, [&](auto tag) {
    launchInPieces(stream, rayKernel<typename decltype(tag)::Type>, tiles, tileWidth * tileHeight, 0,
                   tileWidth * tileHeight * instructionsPerStep * steps * volumes.count, pixels, volumes);
  });
}
#endif

}  // namespace

void castRays([[maybe_unused]] Stream stream, std::span<const PlacedVolume> volumes, const ScreenRegion& region,
              Destination layer, bool hasDepths) {
  const PixelRays pixels(volumes.front(), region, layer, hasDepths);
  VolumeList list;
  for (const PlacedVolume& placed : volumes) list.items.at(list.count++) = pixels.through(placed, region);
  list.areChannels = std::ranges::all_of(volumes, [&](const PlacedVolume& placed) {
    return placed.volume.kind == RayVolume::Kind::CHANNEL && placed.shape == volumes.front().shape;
  });
#ifdef __CUDACC__
  if (!stream.isHost()) return drawOnCuda(stream, pixels, list);
#endif
  drawOnHost(pixels, list);
}

}  // namespace inventor_cuda::algorithms
