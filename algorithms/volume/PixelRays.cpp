#include "algorithms/volume/PixelRays.h"

#include "algorithms/core/Vectorized.h"

namespace inventor_cuda::algorithms {
namespace {

Double3 unitOf(Double3 vector) { return lengthOf(vector) > 0 ? vector * (1 / lengthOf(vector)) : vector; }

/// A light at a place shines on the whole volume from where its centre sees it.
Lighting lightingOf(const std::vector<Light>& lights, const Matrix& toEye, Double3 centre) {
  Lighting lighting{.isOn = true, .toEye = normalBasisOf(toEye)};
  for (const Light& light : lights) {
    if (lighting.count == maxLights) break;
    const auto [x, y, z, w] = light.position;
    const Double3 direction = unitOf(Double3{x, y, z} - centre * w);
    lighting.lamps[lighting.count++] = {direction.as<float>(), unitOf(direction + Double3{0, 0, 1}).as<float>(),
                                        light.color};
  }
  return lighting;
}

template <class Marcher>
void drawTiles(const PixelRays& rays, TypeTag<Marcher> /*tag*/) {
  // The rays of a tile read the same samples, and tiles differ widely in their cost.
  constexpr int tile = 16;
  const int across = divideRoundingUp(rays.layer.width, tile);
  const int tiles = across * divideRoundingUp(rays.layer.height, tile);
#pragma omp parallel for schedule(dynamic)
  for (int index = 0; index < tiles; ++index) {
    const int left = index % across * tile;
    const int bottom = index / across * tile;
    vectorized([&] {
      for (int y = bottom; y < lesserOf(bottom + tile, rays.layer.height); ++y) {
        for (int x = left; x < lesserOf(left + tile, rays.layer.width); ++x) rays.draw<Marcher>(x, y);
      }
    });
  }
}

}  // namespace

PixelRays::PixelRays(const RayVolume& volume, const Viewpoint& view, const RaySettings& settings,
                     const ScreenRegion& region, Destination pixels)
    : volume(volume),
      layer{pixels, region.columns(), region.rows()},
      clipping(view),
      depthFactor(2 / depthSteps / (view.depthRange[1] - view.depthRange[0])),
      depthShift(-1 - view.depthRange[0] * depthFactor * depthSteps),
      depthTerms{static_cast<float>(view.projection[2][3]), static_cast<float>(view.projection[3][3]),
                 static_cast<float>(view.projection[2][2]), static_cast<float>(view.projection[3][2])},
      diagonal(lengthOf(volume.levels.last + Float3{1, 1, 1})),
      // Adding a shorter step to a distance would leave a float as it is.
      step(greaterOf(settings.step, diagonal * 0x1p-20F)),
      opacity(settings.opacity),
      hasDepths(settings.hasDepths) {
  const std::optional<Matrix> unproject = inverse(view.projection);
  const std::optional<Matrix> fromEye = inverse(view.toEye);
  if (!unproject || !fromEye) return;
  const Double3 middle = movedBy(view.toEye, volume.levels.last.as<double>() * 0.5);
  centre = static_cast<float>(-middle.z);
  seen = {static_cast<float>(view.distanceAt(-1) - centre), static_cast<float>(view.distanceAt(1) - centre)};
  if (settings.lights) lighting = lightingOf(*settings.lights, view.toEye, middle);

  const auto rayAt = [&](int column, int row) {
    const auto inEye = [&](double depth) {
      const auto [x, y, z, w] =
          product(*unproject, Vector4{(region.x + (column + 0.5) * region.stride) * 2 / view.width - 1,
                                      (region.y + (row + 0.5) * region.stride) * 2 / view.height - 1, depth, 1});
      return Double3{x, y, z} * (1 / w);
    };
    const Double3 start = inEye(-1);
    const Double3 way = inEye(0) - start;
    const Double3 direction = way * (-1 / way.z);
    return std::array{movedBy(*fromEye, start + direction * (centre + start.z)),
                      Basis<double>::of(*fromEye) * direction};
  };
  const auto overPixels = [&](int part) {
    const Double3 first = rayAt(0, 0)[part];
    return OverPixels{first.as<float>(), (rayAt(1, 0)[part] - first).as<float>(),
                      (rayAt(0, 1)[part] - first).as<float>()};
  };
  origins = overPixels(0);
  directions = overPixels(1);
}

void drawOnHost(const PixelRays& rays) {
  visitMarcher(rays.volume.mode, [&](auto tag) { drawTiles(rays, tag); });
}

}  // namespace inventor_cuda::algorithms
