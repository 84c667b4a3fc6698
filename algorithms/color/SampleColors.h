#pragma once

#include "algorithms/color/Colorize.h"

namespace inventor_cuda::algorithms {

PORTABLE std::uint8_t toByte(float level) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the level is not negative, and lround is slow.
  return static_cast<std::uint8_t>(lesserOf(greaterOf(level, 0.0F), 1.0F) * 255 + 0.5F);
}

/// The colours of an array's samples, as colorize() describes them.
struct SampleColors {
  SampleColors(const ConstArrayView& array, const Colors& colors)
      : values(array),
        stride(array.layout.components),
        components(colors.onlyComponent ? 1 : stride),
        first(colors.onlyComponent.value_or(0)),
        scale(colors.scale),
        palette(colors.palette),
        perOpaque(1 / opaqueLevel(array.layout.type)),
        hidesInfinity(colors.hidesInfinity) {}

  PORTABLE float level(std::int64_t sample, int component) const {
    const std::int64_t element = sample * stride + first + component;
    if (component == colorComponents(components)) return values.shown<float>(element) * perOpaque;
    return hidesInfinity ? scale->finiteAt(values, element) : scale->at(values, element);
  }

  /// `levels(component)` gives a level, which may be interpolated.
  template <class Levels>
  PORTABLE Rgba of(const Levels& levels) const {
    std::array<std::uint8_t, maxComponents> bytes{0, 0, 0, 255};
    UNROLL
    for (int component = 0; component < maxComponents; ++component) {
      if (component == components) break;
      const float found = levels(component);
      if (std::isnan(found)) return {};
      bytes[component] = toByte(found);
    }
    if (components >= 3) return {bytes[0], bytes[1], bytes[2], bytes[3]};
    Rgba color = palette[bytes[0]];
    if (components == 2) color.alpha = static_cast<std::uint8_t>((color.alpha * bytes[1] + 127) / 255);
    return color;
  }

  PORTABLE Rgba at(std::int64_t sample) const {
    return of([&](int component) { return level(sample, component); });
  }

  ElementReader values;
  int stride;
  int components;
  int first;
  const ValueScale* scale;
  const Rgba* palette;
  float perOpaque;
  bool hidesInfinity;
};

/// `place` counts through linear memory, and `x` and `y` serve a surface.
PORTABLE void storeColor(Destination destination, std::int64_t place, [[maybe_unused]] std::int64_t x,
                         [[maybe_unused]] std::int64_t y, Rgba color) {
#ifdef __CUDA_ARCH__
  if (!destination.memory) {
    return surf2Dwrite(make_uchar4(color.red, color.green, color.blue, color.alpha), destination.surface,
                       static_cast<int>(x * sizeof(Rgba)), static_cast<int>(y));
  }
#endif
  static_cast<Rgba*>(destination.memory)[place] = color;
}

}  // namespace inventor_cuda::algorithms
