#include "algorithms/core/ForEach.h"
#include "algorithms/volume/PixelRays.h"

namespace inventor_cuda::algorithms {
namespace {

#ifdef __CUDACC__
/// A warp takes a tile of 8 by 4 pixels, whose rays read the same samples and end at about the same time.
constexpr int tileWidth = 8;
constexpr int tileHeight = 16;

template <class Marcher>
__global__ void __launch_bounds__(tileWidth* tileHeight)
    rayKernel(uint3 firstBlock, const __grid_constant__ PixelRays rays) {
  const int x = (firstBlock.x + blockIdx.x) * tileWidth + threadIdx.x;
  const int y = (firstBlock.y + blockIdx.y) * tileHeight + threadIdx.y;
  if (x < rays.layer.width && y < rays.layer.height) rays.draw<Marcher>(x, y);
}
#endif

}  // namespace

void castRays([[maybe_unused]] Stream stream, const RayVolume& volume, const Viewpoint& view,
              const RaySettings& settings, const ScreenRegion& region, Destination layer) {
  const PixelRays rays(volume, view, settings, region, layer);
#ifdef __CUDACC__
  if (!stream.isHost()) {
    const dim3 tiles(divideRoundingUp(region.columns(), tileWidth), divideRoundingUp(region.rows(), tileHeight));
    const Float3 diagonal = volume.levels.last;
    constexpr double instructionsPerStep = 64;
    const double instructions =
        tileWidth * tileHeight * instructionsPerStep * (std::sqrt(dot(diagonal, diagonal)) / settings.step + 1);
    return visitMarcher(volume.mode, [&](auto tag) {
      launchInPieces(stream, rayKernel<typename decltype(tag)::Type>, tiles, dim3(tileWidth, tileHeight), 0,
                     instructions, rays);
    });
  }
#endif
  drawOnHost(rays);
}

}  // namespace inventor_cuda::algorithms
