#include "inventor_cuda/drawing/Coloring.h"

#include <inventor_cuda/Fields.h>

#include <algorithm>
#include <cmath>

#include "interop/Text.h"

namespace inventor_cuda {
namespace {

using algorithms::Rgba;
using algorithms::ScaleRule;

algorithms::Palette paletteOf(const SoCudaColorMap* colorMap) {
  const auto toByte = [](float level) {
    return static_cast<std::uint8_t>(std::lround(std::clamp(level, 0.0F, 1.0F) * 255));
  };
  algorithms::Palette palette{};
  for (std::size_t index = 0; index < palette.size(); ++index) {
    const float level = static_cast<float>(index) / (palette.size() - 1);
    const SbColor4f color = colorOrGray(colorMap, level);
    palette[index] = {toByte(color[0]), toByte(color[1]), toByte(color[2]), toByte(color[3])};
  }
  return palette;
}

}  // namespace

ScaleRule Coloring::ruleOf(const SoCudaColorMap* colorMap) {
  if (!colorMap) return {};
  const bool isLogarithmic = colorMap->scale.getValue() == SoCudaColorMap::LOG;
  const double low = colorMap->range.getValue()[0];
  const double high = colorMap->range.getValue()[1];
  if (low >= high) return {.isLogarithmic = isLogarithmic};
  if (!std::isfinite(high - low)) throw FieldError(colorMap->range, "its ends must be finite");
  if (isLogarithmic && low <= 0)
    throw FieldError(colorMap->range, concat("a LOG scale must start above 0, not at ", low));
  return {low, high, false, isLogarithmic};
}

ScaleRule Coloring::imageRuleOf(const SoCudaColorMap* colorMap, const Layout& layout) {
  if (colorMap) return ruleOf(colorMap);
  if (layout.type == ElementType::UINT8) return {0, 255, false};
  if (layout.components == 1) return {};
  return layout.type == ElementType::UINT16 ? ScaleRule{0, 65535, false} : ScaleRule{0, 1, true};
}

void Coloring::update(Array& values, const SoCudaColorMap* colorMap, const ScaleRule& rule,
                      std::optional<int> onlyComponent) {
  Context& context = values.context();
  const int components = onlyComponent ? 1 : values.layout().components;
  const int first = onlyComponent.value_or(0);
  auto* const scale = scaleMemory_.reserveFor<algorithms::ValueScale>(context, 1);
  algorithms::resolveScale(context.stream(), rule, rule.followsData ? values.boundsOnDevice() + first : nullptr,
                           components, scale);
  colors_.scale = scale;
  colors_.onlyComponent = onlyComponent;
  legend_.reset();
  if (hasLegend(colorMap) && components <= 2)
    legend_ = {colorMap, rule.resolve(rule.followsData ? &values.bounds()[first] : nullptr, components)};
  updatePalette(context, colorMap);

  isTranslucent_ = components <= 2 && std::ranges::any_of(palette_, [](Rgba color) { return color.alpha < 255; });
  // Many images have an alpha channel that is opaque all over, and blending would cost them their depth.
  if (!isTranslucent_ && components % 2 == 0) {
    isTranslucent_ = values.bounds()[components - 1].min < algorithms::opaqueLevel(values.layout().type) * 254.5 / 255;
  }
}

bool Coloring::hasOpaqueColors() const {
  return std::ranges::any_of(palette_, [](Rgba color) { return color.alpha == 255; });
}

void Coloring::updatePalette(Context& context, const SoCudaColorMap* colorMap) {
  const SbUniqueId source = colorMap ? colorMap->getNodeId() : 0;
  if (source == paletteSource_) return;
  const algorithms::Palette palette = paletteOf(colorMap);
  if (!paletteSource_ || palette != palette_) {
    auto* const memory = paletteMemory_.reserveFor<Rgba>(context, std::ssize(palette));
    context.stream().upload(memory, palette.data(), sizeof(palette));
    palette_ = palette;
    colors_.palette = memory;
  }
  paletteSource_ = source;
}

algorithms::ValueScale scaleOnHost(Array& values, const ScaleRule& rule) {
  return rule.resolve(rule.followsData ? values.bounds().data() : nullptr, values.layout().components);
}

}  // namespace inventor_cuda
