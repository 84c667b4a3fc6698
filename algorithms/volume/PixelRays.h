#pragma once

#include "algorithms/volume/MixingMarcher.h"

namespace inventor_cuda::algorithms {

/// Draws a layer's pixels, each with the colours before its two depths.
struct PixelRays {
  using Colors = std::array<Premultiplied, 2>;

  /// The arguments are castRays()'s. The volume gives the view, and the centre that places count from.
  PixelRays(const PlacedVolume& first, const ScreenRegion& region, Destination pixels, bool hasDepths);

  /// A view that flattens the volume has no rays.
  VolumeRays through(const PlacedVolume& placed, const ScreenRegion& region) const;

  PORTABLE void draw(int x, int y, const VolumeRays& composite) const {
    store(x, y, colorsOf<CompositeMarcher>(x, y, composite));
  }

  template <bool areProjections>
  PORTABLE void draw(int x, int y, const VolumeList& volumes) const {
    Colors colors{};
    if constexpr (areProjections) {
      NO_UNROLL
      for (int index = 0; index < volumes.count; ++index) {
        const VolumeRays& rays = volumes.items[index];
        const Colors own = rays.volume.mode == RayMode::MAXIMUM ? colorsOf<MaximumMarcher>(x, y, rays)
                                                                : colorsOf<AverageMarcher>(x, y, rays);
        UNROLL
        for (int far = 0; far < 2; ++far)
          colors[far] = {colors[far].color + own[far].color, greaterOf(colors[far].alpha, own[far].alpha)};
      }
    } else {
      std::array<MixingMarcher::Passage, mostVolumesPerCast>
          passages;  // NOLINT(*-member-init): the marcher fills them.
      MixingMarcher marcher(volumes, x, y, seen, phaseAt(x, y), passages.data());
      const LayerPixel depths = depthsAt(x, y);
      NO_UNROLL
      for (const bool isFar : {false, true}) {
        marcher.march(placeOf(isFar ? depths.second : depths.first));
        colors = {colors[1], marcher.color()};
      }
    }
    store(x, y, colors);
  }

  template <class Marcher>
  PORTABLE Colors colorsOf(int x, int y, const VolumeRays& rays) const {
    const Stretch stretch = rays.stretchAt(x, y, seen);
    if (!stretch.exists()) return {};
    const Float3 direction = rays.directions.at(x, y);
    const float speed = lengthOf(direction);
    const LayerPixel depths = depthsAt(x, y);
    Marcher marcher(
        rays.volume, rays.lighting,
        {rays.origins.at(x, y) + direction * stretch.from, direction * (1 / speed), rays.step, phaseAt(x, y)});
    Colors colors{};
    float distance = 0;
    NO_UNROLL
    for (const bool isFar : {false, true}) {
      const float place = lesserOf(stretch.to, placeOf(isFar ? depths.second : depths.first));
      const float end = clamped((place - stretch.from) * speed, distance, rays.diagonal);
      marcher.march(distance, end);
      distance = end;
      const Premultiplied found = marcher.color();
      colors = {colors[1], {found.color * rays.opacity, found.alpha * rays.opacity}};
    }
    return colors;
  }

  PORTABLE LayerPixel depthsAt(int x, int y) const { return hasDepths ? layer.load(x, y) : LayerPixel{~0U, ~0U}; }

  PORTABLE void store(int x, int y, const Colors& colors) const {
    layer.store(x, y, {packColor(colors[0].color, colors[0].alpha), packColor(colors[1].color, colors[1].alpha)});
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

  Layer layer;
  float centre;
  Stretch seen;  ///< Between the near and the far plane.
  float depthFactor;
  float depthShift;
  std::array<float, 4> depthTerms;  ///< As in Viewpoint::distanceAt().
  bool hasDepths;
};

/// One volume of values needs no mixing, and is quicker without.
enum class CastKind { SINGLE, MIXED, PROJECTIONS };

void drawOnHost(const PixelRays& pixels, const VolumeList& volumes, CastKind kind);

}  // namespace inventor_cuda::algorithms
