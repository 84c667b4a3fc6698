#include "algorithms/color/Colorize.h"
#include "algorithms/core/ForEach.h"

namespace inventor_cuda::algorithms {
namespace {

PORTABLE std::uint8_t toByte(float level) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the level is not negative, and lround is slow.
  return static_cast<std::uint8_t>(lesserOf(greaterOf(level, 0.0F), 1.0F) * 255 + 0.5F);
}

struct Colorize {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const std::int64_t sourceX = mirroring.x ? size[0] - 1 - x : x;
    const std::int64_t sourceY = mirroring.y ? size[1] - 1 - y : y;
    const Rgba color = colorOf((z * size[1] + sourceY) * size[0] + sourceX);
#ifdef __CUDA_ARCH__
    if (!destination.memory) {
      return surf2Dwrite(make_uchar4(color.red, color.green, color.blue, color.alpha), destination.surface,
                         static_cast<int>(x * sizeof(Rgba)), static_cast<int>(y));
    }
#endif
    static_cast<Rgba*>(destination.memory)[(z * size[1] + y) * size[0] + x] = color;
  }

  PORTABLE Rgba colorOf(std::int64_t sample) const {
    std::array<std::uint8_t, maxComponents> levels{0, 0, 0, 255};
    UNROLL
    for (int component = 0; component < maxComponents; ++component) {
      if (component == components) break;
      const std::int64_t element = sample * components + component;
      const float level = component == colorComponents(components) ? values.shown<float>(element) * perOpaque
                                                                   : colors.scale->at(values, element);
      if (std::isnan(level)) return {};
      levels[component] = toByte(level);
    }
    if (components >= 3) return {levels[0], levels[1], levels[2], levels[3]};
    Rgba color = colors.palette[levels[0]];
    if (components == 2) color.alpha = static_cast<std::uint8_t>((color.alpha * levels[1] + 127) / 255);
    return color;
  }

  ElementReader values;
  Dimensions size;
  int components;
  Colors colors;
  Mirroring mirroring;
  Destination destination;
  float perOpaque;
};

}  // namespace

void colorize(Stream stream, const ConstArrayView& source, const Colors& colors, Mirroring mirroring,
              Destination destination) {
  const Layout& layout = source.layout;
  forEach(stream, layout.dimensions,
          Colorize{ElementReader(source), layout.dimensions, layout.components, colors, mirroring, destination,
                   1 / opaqueLevel(layout.type)});
}

}  // namespace inventor_cuda::algorithms
