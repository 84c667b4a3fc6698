#pragma once

#include <optional>

#include "algorithms/volume/Marchers.h"

namespace inventor_cuda::algorithms {

/// The rays of a layer's pixels. Places on one are distances in front of the eye, less that of the volume's centre,
/// which keeps floats exact enough from however far it is seen.
struct PixelRays {
  struct OverPixels {
    PORTABLE Float3 at(int x, int y) const {
      return first + perColumn * static_cast<float>(x) + perRow * static_cast<float>(y);
    }

    Float3 first;
    Float3 perColumn;
    Float3 perRow;
  };

  /// The arguments are castRays()'s. A view that flattens the volume has no rays.
  PixelRays(const RayVolume& volume, const Viewpoint& view, const RaySettings& settings, const ScreenRegion& region,
            Destination pixels);

  template <class Marcher>
  PORTABLE void draw(int x, int y) const {
    const Float3 origin = origins.at(x, y);
    const Float3 direction = directions.at(x, y);
    Stretch stretch = seen;
    stretch.narrowToBox(origin, direction, volume.levels.last);
    for (int index = 0; index < clipping.count; ++index) {
      stretch.narrow(clipping.planes[index].heightOf(origin), dot(clipping.planes[index].normal, direction));
    }
    const float speed = lengthOf(direction);
    const bool meetsVolume = stretch.exists() && std::isfinite(speed + stretch.from + dot(origin, origin));
    if (!meetsVolume) return layer.store(x, y, {});

    const LayerPixel depths = hasDepths ? layer.load(x, y) : LayerPixel{~0U, ~0U};
    Marcher marcher(volume, lighting,
                    {origin + direction * stretch.from, direction * (1 / speed), step, phaseAt(x, y)});
    LayerPixel colors{};
    float distance = 0;
    NO_UNROLL
    for (const bool isFar : {false, true}) {
      const float place = lesserOf(stretch.to, placeOf(isFar ? depths.second : depths.first));
      const float end = clamped((place - stretch.from) * speed, distance, diagonal);
      marcher.march(distance, end);
      distance = end;
      const Premultiplied found = marcher.color();
      colors = {colors.second, packColor(found.color * opacity, found.alpha * opacity)};
    }
    layer.store(x, y, colors);
  }

  PORTABLE float placeOf(std::uint32_t word) const {
    const float depth = static_cast<float>(word) * depthFactor + depthShift;
    if (depth >= 1) return INFINITY;
    return (depthTerms[0] - depth * depthTerms[1]) / (depthTerms[2] - depth * depthTerms[3]) - centre;
  }

  /// The R2 sequence, in which neighbours differ widely.
  static PORTABLE float phaseAt(int x, int y) {
    const std::uint32_t turn =
        static_cast<std::uint32_t>(x) * 3242174889U + static_cast<std::uint32_t>(y) * 2447445414U;
    return static_cast<float>(turn >> 8) * 0x1p-24F;
  }

  RayVolume volume;
  Layer layer;
  Clipping clipping;
  Lighting lighting;
  OverPixels origins{};
  OverPixels directions{};
  Stretch seen{};  ///< Between the near and the far plane.
  float centre = 0;
  float depthFactor;
  float depthShift;
  std::array<float, 4> depthTerms;  ///< As in Viewpoint::distanceAt().
  float diagonal;
  float step;
  float opacity;
  bool hasDepths;
};

void drawOnHost(const PixelRays& rays);

}  // namespace inventor_cuda::algorithms
