#pragma once

#include <numbers>

#include "algorithms/core/QuickMath.h"
#include "algorithms/screen/Viewpoint.h"
#include "algorithms/volume/VolumeTexture.h"

namespace inventor_cuda::algorithms {

/// What light does to the colours at one place.
struct Illumination {
  /// `color` has been multiplied by `weight`.
  PORTABLE Float3 of(Float3 color, float weight) const { return color * gain + shine * weight; }

  Float3 gain{1, 1, 1};
  Float3 shine{};
};

/// Lights both sides of the surfaces of equal level.
struct Lighting {
  struct Lamp {
    Float3 direction;
    Float3 halfway;
    Float3 color;
  };

  PORTABLE Float3 riseAt(const LevelReader& levels, Float3 place) const {
    const auto along = [&](Float3 axis) { return levels.at(place + axis) - levels.at(place - axis); };
    return {along({reach, 0, 0}), along({0, reach, 0}), along({0, 0, reach})};
  }

  /// The gradient from a tetrahedron's corners, with four texture reads instead of six, since rays are limited by the
  /// texture units. On a sharp surface it would make the sample grid visible.
  PORTABLE Float3 roughRiseAt(const LevelReader& levels, Float3 place) const {
    constexpr float perAxis = std::numbers::inv_sqrt3_v<float>;
    const auto corner = [&](Float3 signs) { return levels.at(place + signs * (reach * perAxis)); };
    const float a = corner({1, 1, 1});
    const float b = corner({1, -1, -1});
    const float c = corner({-1, 1, -1});
    const float d = corner({-1, -1, 1});
    return Float3{a + b - c - d, a - b + c - d, a - b - c + d} * (0.5F / perAxis);
  }

  /// `pastCut` counts the samples since a clip plane, a side or NaN cut through matter. The gradients just behind a cut
  /// are not the normals of the cut face. `slopes` is RayInBrick::slopes.
  PORTABLE Illumination at(const LevelReader& levels, Float3 place, Float3 slopes, float pastCut, bool isFaint) const {
    constexpr float sharpRise = 0.45F;
    Float3 rise = isFaint ? roughRiseAt(levels, place) : Float3{};
    if (!isFaint || dot(rise, rise) > sharpRise * sharpRise) rise = riseAt(levels, place);
    const Float3 slope = toEye * (rise * slopes);
    const float steepness = dot(slope, slope);
    const bool hasSurface = steepness > 1e-20F;
    if (!hasSurface) return {};
    const Float3 normal = slope * quickInverseRoot(steepness);
    Float3 diffuse{};
    Float3 shine{};
    NO_UNROLL
    for (int index = 0; index < count; ++index) {
      const Lamp& lamp = lamps[index];
      float gloss = dot(normal, lamp.halfway);
      UNROLL
      for (int squaring = 0; squaring < 5; ++squaring) gloss *= gloss;
      diffuse = diffuse + lamp.color * std::abs(dot(normal, lamp.direction));
      shine = shine + lamp.color * gloss;
    }
    constexpr float ambient = 0.25F;
    constexpr float specular = 0.2F;
    // Where the level hardly changes, the normal is noise.
    constexpr float faintRise = 0.01F;
    const float share = quickQuotient(dot(rise, rise), dot(rise, rise) + faintRise * faintRise) *
                        clamped((pastCut - 1) / 2, 0.0F, 1.0F);
    const Float3 white{1, 1, 1};
    return {white + (diffuse - white) * ((1 - ambient) * share), shine * (specular * share)};
  }

  bool isOn = false;
  int count = 0;
  float reach = 1;  ///< The step of the gradient's differences, in samples.
  std::array<Lamp, maxLights> lamps{};
  Basis<float> toEye{};
};

}  // namespace inventor_cuda::algorithms
