#pragma once

#include "algorithms/color/Colorize.h"
#include "algorithms/core/Words.h"

namespace inventor_cuda::algorithms {

inline bool holdsRegions(const Layout& layout) {
  return layout.description.isOfRegions && layout.type == ElementType::FLOAT && layout.components == 1;
}

struct LabelReader : ElementReader {
  explicit LabelReader(const ConstArrayView& array) : ElementReader(array), isOfRegions(holdsRegions(array.layout)) {}

  bool isOfRegions;
};

/// The value rounded to a whole number, or for regions a distinct label for each value. Non-finite values give 0.
PORTABLE std::int64_t labelAt(const LabelReader& values, std::int64_t sample) {
  return visitType(values.type, [&](auto tag) -> std::int64_t {
    using T = typename decltype(tag)::Type;
    if constexpr (isComplexValue<T>) {
      return 0;
    } else if constexpr (std::is_integral_v<T>) {
      return values.at(tag, sample);
    } else {
      const T value = values.at(tag, sample);
      if (values.isOfRegions) return std::isfinite(value) ? std::int64_t{bitsOf(static_cast<float>(value))} + 1 : 0;
      return std::abs(value) < 0x1p62F ? static_cast<std::int64_t>(std::rint(value)) : 0;
    }
  });
}

PORTABLE std::uint8_t toByte(float level) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the level is not negative, and lround is slow.
  return static_cast<std::uint8_t>(lesserOf(greaterOf(level, 0.0F), 1.0F) * 255 + 0.5F);
}

/// The colours of an array's samples.
struct SampleColors {
  SampleColors(const ConstArrayView& array, const Colors& colors)
      : values(array),
        kind(colors.kind),
        cycle(colors.cycle),
        stride(array.layout.components),
        components(colors.onlyComponent ? 1 : stride),
        first(colors.onlyComponent.value_or(0)),
        scale(colors.scale),
        palette(colors.palette),
        perOpaque(1 / opaqueLevel(array.layout.type)),
        hidesInfinity(colors.hidesInfinity) {}

  PORTABLE float level(std::int64_t sample, int component) const {
    const std::int64_t element = sample * stride + first + component;
    const bool isChannel = kind == Colors::Kind::CHANNELS;
    if (!isChannel && component == colorComponents(components)) return values.shown<float>(element) * perOpaque;
    const ValueScale& own = scale[isChannel ? component : 0];
    return hidesInfinity ? own.finiteAt(values, element) : own.at(values, element);
  }

  /// For all kinds but LABELS. `levels(component)` gives a level, which may be interpolated.
  template <class Levels>
  PORTABLE Rgba of(const Levels& levels) const {
    std::array<std::uint8_t, maxComponents> bytes{0, 0, 0, 255};
    std::array<int, 4> sum{};
    UNROLL
    for (int component = 0; component < maxComponents; ++component) {
      if (component == components) break;
      const float found = levels(component);
      if (std::isnan(found) && kind == Colors::Kind::CHANNELS) continue;
      if (std::isnan(found)) return {};
      bytes[component] = toByte(found);
      if (kind != Colors::Kind::CHANNELS) continue;
      const auto [red, green, blue, alpha] = palette[component * paletteSize + bytes[component]];
      sum = {sum[0] + red * alpha, sum[1] + green * alpha, sum[2] + blue * alpha, greaterOf<int>(sum[3], alpha)};
    }
    if (kind == Colors::Kind::CHANNELS) {
      const auto part = [&](int index) {
        return static_cast<std::uint8_t>(lesserOf(sum[index] / greaterOf(sum[3], 1), 255));
      };
      return {part(0), part(1), part(2), static_cast<std::uint8_t>(sum[3])};
    }
    if (components >= 3) return {bytes[0], bytes[1], bytes[2], bytes[3]};
    Rgba color = palette[bytes[0]];
    if (components == 2) color.alpha = static_cast<std::uint8_t>((color.alpha * bytes[1] + 127) / 255);
    return color;
  }

  PORTABLE Rgba ofLabel(std::int64_t label) const {
    return label == 0 ? Rgba{} : palette[(label % cycle + cycle - 1) % cycle];
  }

  /// For an array of one component, in less code than at().
  PORTABLE Rgba ofSingle(std::int64_t sample) const {
    return kind == Colors::Kind::LABELS ? ofLabel(labelAt(values, sample)) : palette[toByte(scale->at(values, sample))];
  }

  PORTABLE Rgba at(std::int64_t sample) const {
    if (kind == Colors::Kind::LABELS) return ofLabel(labelAt(values, sample));
    return of([&](int component) { return level(sample, component); });
  }

  LabelReader values;
  Colors::Kind kind;
  int cycle;
  int stride;
  int components;
  int first;
  const ValueScale* scale;
  const Rgba* palette;
  float perOpaque;
  bool hidesInfinity;
};

/// `place` is the index in linear memory, and `x` and `y` are the position in a surface.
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
