#include "algorithms/core/ForEach.h"
#include "algorithms/volume/PixelRays.h"

namespace inventor_cuda::algorithms {
namespace {

#ifdef __CUDACC__
/// A warp takes a tile of 8 by 4 pixels, whose rays read the same samples and end at about the same time.
constexpr int tileWidth = 8;
constexpr int tileHeight = 16;

/// Rays wait for textures, so more warps repay a few spilled registers. With 0 the compiler chooses.
constexpr int residentTilesOf(CastKind kind) { return kind == CastKind::SINGLE ? 8 : kind == CastKind::MIXED ? 5 : 0; }

template <CastKind kind, class Volumes>
__global__ void __launch_bounds__(tileWidth* tileHeight, residentTilesOf(kind))
    rayKernel(uint3 firstBlock, const __grid_constant__ PixelRays pixels, const __grid_constant__ Volumes volumes) {
  const int x = (firstBlock.x + blockIdx.x) * tileWidth + threadIdx.x;
  const int y = (firstBlock.y + blockIdx.y) * tileHeight + threadIdx.y;
  if (x >= pixels.layer.width || y >= pixels.layer.height) return;
  if constexpr (kind == CastKind::SINGLE) {
    pixels.draw(x, y, volumes);
  } else {
    pixels.draw<kind == CastKind::PROJECTIONS>(x, y, volumes);
  }
}

void drawOnCuda(Stream stream, const PixelRays& pixels, const VolumeList& volumes, CastKind kind) {
  const dim3 tiles(divideRoundingUp(pixels.layer.width, tileWidth), divideRoundingUp(pixels.layer.height, tileHeight));
  // Where volumes mix, each takes the steps of the finest.
  float steps = 0;
  for (int index = 0; index < volumes.count; ++index)
    steps = greaterOf(steps, volumes.items[index].diagonal / volumes.items[index].step + 1);
  const double instructionsPerStep = kind == CastKind::MIXED ? 128 : 64;
  const auto run = [&](auto kernel, const auto& argument) {
    launchInPieces(stream, kernel, tiles, dim3(tileWidth, tileHeight), 0,
                   tileWidth * tileHeight * instructionsPerStep * steps * volumes.count, pixels, argument);
  };
  switch (kind) {
    case CastKind::SINGLE: return run(rayKernel<CastKind::SINGLE, VolumeRays>, volumes.items[0]);
    case CastKind::MIXED: return run(rayKernel<CastKind::MIXED, VolumeList>, volumes);
    case CastKind::PROJECTIONS: return run(rayKernel<CastKind::PROJECTIONS, VolumeList>, volumes);
  }
}
#endif

}  // namespace

void castRays([[maybe_unused]] Stream stream, std::span<const PlacedVolume> volumes, const ScreenRegion& region,
              Destination layer, bool hasDepths) {
  const PixelRays pixels(volumes.front(), region, layer, hasDepths);
  VolumeList list;
  for (const PlacedVolume& placed : volumes) list.items.at(list.count++) = pixels.through(placed, region);
  const RayVolume& first = volumes.front().volume;
  const CastKind kind = first.mode != RayMode::COMPOSITE                          ? CastKind::PROJECTIONS
                        : list.count == 1 && first.kind < RayVolume::Kind::COLORS ? CastKind::SINGLE
                                                                                  : CastKind::MIXED;
#ifdef __CUDACC__
  if (!stream.isHost()) return drawOnCuda(stream, pixels, list, kind);
#endif
  drawOnHost(pixels, list, kind);
}

}  // namespace inventor_cuda::algorithms
