#pragma once

#include "algorithms/volume/VolumeRays.h"

namespace inventor_cuda::algorithms {

/// Limits on a step's optical depth: a thinner step is skipped, and a denser one is taken in pieces.
inline constexpr float thinnest = 1e-20F;
inline constexpr float densestWhole = 0.4F;

/// The steps of a batch are shaded once, at the place where most of their light comes from. But a step that has this
/// share of the pixel is shaded alone: the middle of a thin wall has no normal, and would leave stripes.
inline constexpr float brightStep = 0.04F;
inline constexpr float faintestShaded = 1e-4F;

/// What one step of a ray passes through.
struct Matter {
  static PORTABLE Matter between(const TransferTable& table, const TransferPoint& from, const TransferPoint& to,
                                 float thickness) {
    const TransferSpan whole(from, to);
    const bool shows = whole.density > 0;
    if (!shows) return {};
    const float depth = whole.density * thickness;

    if (depth <= densestWhole) return {depth, table.colorAt(whole.place), 0.5F};
    // A dense step shows mostly its front, so it is taken in pieces to find the front's colour and position.
    constexpr int pieces = 8;
    TransferPoint start = from;
    Float3 color{};
    float hidden = 0;
    float weightedShare = 0;
    NO_UNROLL
    for (int piece = 0; piece < pieces; ++piece) {
      const float done = static_cast<float>(piece + 1) / pieces;
      const TransferPoint end = table.pointAt(from.place + (to.place - from.place) * done);
      const TransferSpan span(start, end);
      const float weight = span.density > 0 ? (1 - hidden) * opacityOf(span.density * thickness / pieces) : 0;
      color = color + table.colorAt(span.place) * weight;
      weightedShare += weight * (done - 0.5F / pieces);
      hidden += weight;
      start = end;
    }
    const float perHidden = hidden > 0 ? quickQuotient(1, hidden) : 0;
    return {depth, color * perHidden, weightedShare * perHidden};
  }

  float depth;  ///< The optical depth.
  Float3 color;
  float share;  ///< How far along the step its light comes from.
};

/// The colour of the nearest sample, or if that is background, of the nearest labelled one among the other seven.
PORTABLE Rgba labelColorAt(const RayVolume& volume, Float3 place) {
  const LevelReader& levels = volume.levels;
  std::int64_t sample = -1;
  float least = INFINITY;
  NO_UNROLL
  for (int corner = 0; corner < 8; ++corner) {
    const auto along = [&](float at, float last, int bit) {
      const float rounded = std::floor(at + 0.5F);
      return clamped((corner & bit) == 0 ? rounded : at < rounded ? rounded - 1 : rounded + 1, 0.0F, last);
    };
    const Float3 nearest{along(place.x, levels.last.x, 1), along(place.y, levels.last.y, 2),
                         along(place.z, levels.last.z, 4)};
    const Int3 at = nearest.as<int>();
    const std::int64_t index = at.z * levels.sliceLength + at.y * levels.rowLength + at.x;
    const float away = dot(nearest - place, nearest - place);
    if (away >= least || labelAt(volume.labels.values, index) == 0) continue;
    sample = index;
    least = away;
    if (corner == 0) break;
  }
  return sample < 0 ? Rgba{} : volume.labels.ofSingle(sample);
}

PORTABLE Float3 colorAt(const RayVolume& volume, Float3 place) {
  const auto part = [&](int index) { return clamped(volume.rgb[index].at(place), 0.0F, 1.0F); };
  return {part(0), part(1), part(2)};
}

/// Interpolates with each sample weighted by its density, so that a clear background does not tint a surface. `step`
/// spans the ray's step, since the place that stands for it may lie just outside the surface.
PORTABLE Float3 surfaceColorAt(const RayVolume& volume, Float3 place, Float3 step) {
  NO_UNROLL
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Float3 own = place + step * (attempt == 2 ? -0.5F : 0.5F * static_cast<float>(attempt));
    const Float3 below{std::floor(own.x), std::floor(own.y), std::floor(own.z)};
    Float3 sum{};
    float total = 0;
    NO_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      const Float3 sample = below + Int3{corner & 1, corner >> 1 & 1, corner >> 2}.as<float>();
      const Float3 away = sample - own;
      const float weight = (1 - std::abs(away.x)) * (1 - std::abs(away.y)) * (1 - std::abs(away.z)) *
                           volume.table.pointAt(TransferTable::placeOf(volume.levels.at(sample))).density;
      if (weight > 0) {
        sum = sum + colorAt(volume, sample) * weight;
        total += weight;
      }
    }
    if (total > thinnest) return sum * (1 / total);
  }
  return colorAt(volume, place);
}

/// For a volume of colours or of labels, whose table gives only the density.
PORTABLE void tint(const RayVolume& volume, const Ray& ray, float distance, float length, Matter& matter) {
  const Float3 place = ray.at(distance);
  if (volume.kind == RayVolume::Kind::COLORS) {
    // One faint step at a surface is not seen, and a haze would take ten times the reads.
    matter.color =
        matter.depth > brightStep ? surfaceColorAt(volume, place, ray.direction * length) : colorAt(volume, place);
  } else {
    const auto [red, green, blue, alpha] = labelColorAt(volume, place);
    matter.color = Vector3<int>{red, green, blue}.as<float>() * (1.0F / 255);
    matter.depth *= std::log(1 - labelOpacity / 255 * static_cast<float>(alpha)) / std::log(1 - labelOpacity);
  }
}

}  // namespace inventor_cuda::algorithms
