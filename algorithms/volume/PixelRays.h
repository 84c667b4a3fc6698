#pragma once

#include <algorithm>

#include "algorithms/volume/MixingMarcher.h"
#include "algorithms/volume/ProjectionMarchers.h"

namespace inventor_cuda::algorithms {

/// A tag that stands in for a marcher type, since each volume's projection mode has its own marcher.
struct Projections {};

/// Draws a layer's pixels. A pixel has two depths, and for each gets the colour of what lies in front of it.
struct PixelRays {
  using Colors = std::array<Premultiplied, 2>;

  /// The arguments are as for castRays(). `first` gives the view, and the centre from which distances are measured.
  PixelRays(const PlacedVolume& first, const ScreenRegion& region, Destination pixels, bool hasDepths);

  /// A view that flattens the volume has no rays.
  VolumeRays through(const PlacedVolume& placed, const ScreenRegion& region) const;

  template <class Marcher>
  PORTABLE void draw(int x, int y, const VolumeList& volumes) const {
    if constexpr (std::is_same_v<Marcher, Projections>) {
      project(x, y, volumes);
    } else {
      composite<Marcher>(x, y, volumes);
    }
  }

  template <class Marcher>
  PORTABLE void composite(int x, int y, const VolumeList& volumes) const {
    typename Marcher::Memory memory;  // NOLINT(*-member-init): the marcher fills it.
    Marcher marcher(volumes, x, y, seen, phaseAt(x, y), memory);
    const LayerPixel depths = depthsAt(x, y);
    Colors colors{};
    NO_UNROLL
    for (const bool isFar : {false, true}) {
      marcher.march(placeOf(isFar ? depths.second : depths.first));
      colors = {colors[1], marcher.color()};
    }
    store(x, y, colors);
  }

  PORTABLE void project(int x, int y, const VolumeList& volumes) const {
    Colors colors{};
    NO_UNROLL
    for (int index = 0; index < volumes.count; ++index) {
      const VolumeRays& rays = volumes.items[index];
      const Colors own = rays.volume.mode == RayMode::MAXIMUM ? colorsOf<MaximumMarcher>(x, y, rays)
                                                              : colorsOf<AverageMarcher>(x, y, rays);
      UNROLL
      for (int far = 0; far < 2; ++far)
        colors[far] = {colors[far].color + own[far].color, greaterOf(colors[far].alpha, own[far].alpha)};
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
        rays, {rays.origins.at(x, y) + direction * stretch.from, direction * (1 / speed), rays.step, phaseAt(x, y)});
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

/// Calls `visit` with the TypeTag of the quickest marcher that can draw the volumes.
template <class Visit>
void visitMarcher(const VolumeList& volumes, const Visit& visit) {
  const std::span all(volumes.items.data(), volumes.count);
  if (all[0].volume.mode != RayMode::COMPOSITE) return visit(TypeTag<Projections>{});
  if (all.size() == 1 && all[0].volume.kind >= RayVolume::Kind::COLORS)
    return visit(TypeTag<CompositeMarcher<1, false, true, true>>{});
  if (all.size() == 1)
    return all[0].volume.pages ? visit(TypeTag<CompositeMarcher<1, false, true>>{})
                               : visit(TypeTag<CompositeMarcher<1, false>>{});
  if (volumes.areChannels && all[0].opacity >= 1) {
    if (all.size() == 2) return visit(TypeTag<CompositeMarcher<2, true>>{});
    if (all.size() == 3) return visit(TypeTag<CompositeMarcher<3, true>>{});
    if (all.size() == 4) return visit(TypeTag<CompositeMarcher<4, true>>{});
  }
  // Two volumes both take the finer one's steps all the way, so their steps must be within a factor of two.
  const auto stepOf = [](const VolumeRays& rays) { return rays.step / lengthOf(rays.directions.first); };
  const auto isPlain = [&](const VolumeRays& rays) {
    return rays.volume.kind == RayVolume::Kind::VALUES && !rays.volume.pages && rays.opacity >= 1 &&
           stepOf(rays) <= 2 * std::min(stepOf(all[0]), stepOf(all[1]));
  };
  if (all.size() == 2 && std::ranges::all_of(all, isPlain)) return visit(TypeTag<CompositeMarcher<2, false>>{});
  visit(TypeTag<MixingMarcher>{});
}

void drawOnHost(const PixelRays& pixels, const VolumeList& volumes);

}  // namespace inventor_cuda::algorithms
