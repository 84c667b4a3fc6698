#include "algorithms/volume/PixelRays.h"

#include "algorithms/core/Vectorized.h"

namespace inventor_cuda::algorithms {
namespace {

Double3 unitOf(Double3 vector) { return lengthOf(vector) > 0 ? vector * (1 / lengthOf(vector)) : vector; }

/// A positional light is treated as directional, with its direction as seen from the volume's centre.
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

template <class Draw>
void drawTiles(const Layer& layer, const Draw& draw) {
  // The rays of a tile read the same samples, and tiles differ widely in their cost.
  constexpr int tile = 16;
  const int across = divideRoundingUp(layer.width, tile);
  const int tiles = across * divideRoundingUp(layer.height, tile);
#pragma omp parallel for schedule(dynamic)
  for (int index = 0; index < tiles; ++index) {
    const int left = index % across * tile;
    const int bottom = index / across * tile;
    vectorized([&] {
      for (int y = bottom; y < lesserOf(bottom + tile, layer.height); ++y) {
        for (int x = left; x < lesserOf(left + tile, layer.width); ++x) draw(x, y);
      }
    });
  }
}

}  // namespace

PixelRays::PixelRays(const PlacedVolume& first, const ScreenRegion& region, Destination pixels, bool hasDepths)
    : layer{pixels, region.columns(), region.rows()},
      centre(static_cast<float>(-first.middle().z)),
      seen{static_cast<float>(first.view.distanceAt(-1) - centre),
           static_cast<float>(first.view.distanceAt(1) - centre)},
      depthFactor(2 / depthSteps / (first.view.depthRange[1] - first.view.depthRange[0])),
      depthShift(-1 - first.view.depthRange[0] * depthFactor * depthSteps),
      depthTerms{static_cast<float>(first.view.projection[2][3]), static_cast<float>(first.view.projection[3][3]),
                 static_cast<float>(first.view.projection[2][2]), static_cast<float>(first.view.projection[3][2])},
      hasDepths(hasDepths) {}

VolumeRays PixelRays::through(const PlacedVolume& placed, const ScreenRegion& region) const {
  const Viewpoint& view = placed.view;
  VolumeRays rays{.volume = placed.volume, .clipping = Clipping(view), .opacity = placed.opacity};
  rays.diagonal = lengthOf(placed.volume.last + Float3{1, 1, 1});
  // Adding a shorter step to a distance would leave a float as it is.
  rays.step = greaterOf(placed.step, rays.diagonal * 0x1p-20F);
  // A longer step would leave a brick's apron.
  if (placed.volume.pages) rays.step = std::min(placed.step, 1.0F);
  const std::optional<Matrix> unproject = inverse(view.projection);
  const std::optional<Matrix> fromEye = inverse(view.toEye);
  if (!unproject || !fromEye) return rays;
  if (placed.lights) rays.lighting = lightingOf(*placed.lights, view.toEye, placed.middle());
  // Labels have no slopes of their own, and nearer differences would show each sample's corners.
  if (placed.volume.kind == RayVolume::Kind::LABELS) rays.lighting.reach = 1.5F;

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
    return VolumeRays::OverPixels{first.as<float>(), (rayAt(1, 0)[part] - first).as<float>(),
                                  (rayAt(0, 1)[part] - first).as<float>()};
  };
  const double perW = 2.0 * region.stride / view.width / std::abs(view.projection[0][0]);
  const Vector4 w = planeBefore(view.toEye, view.projection[3]);
  rays.pixelSize = halfSpaceOf({w[0] * perW, w[1] * perW, w[2] * perW, w[3] * perW});
  rays.spacing = view.spacing();
  rays.origins = overPixels(0);
  rays.directions = overPixels(1);
  return rays;
}

void drawOnHost(const PixelRays& pixels, const VolumeList& volumes) {
  visitMarcher(volumes, [&](auto tag) {
    drawTiles(pixels.layer, [&](int x, int y) { pixels.draw<typename decltype(tag)::Type>(x, y, volumes); });
  });
}

}  // namespace inventor_cuda::algorithms
