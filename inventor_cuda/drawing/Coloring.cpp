#include "inventor_cuda/drawing/Coloring.h"

#include <algorithm>
#include <span>

#include "algorithms/color/SampleColors.h"

namespace inventor_cuda {
namespace {

using algorithms::Rgba;
using algorithms::ScaleRule;
using ColorKind = algorithms::Colors::Kind;

Rgba toRgba(const SbColor4f& color) {
  using algorithms::toByte;
  return {toByte(color[0]), toByte(color[1]), toByte(color[2]), toByte(color[3])};
}

}  // namespace

void Coloring::update(Array& values, const SoCudaColorMap* colorMap, const ScaleRule& rule,
                      std::optional<int> onlyComponent) {
  const int components = onlyComponent ? 1 : values.layout().components;
  colors_.kind = isColoredAsLabels(values.layout(), colorMap) ? ColorKind::LABELS : ColorKind::VALUES;
  colors_.onlyComponent = onlyComponent;
  updateScales(values, {{colorMap}}, {rule}, components);
  updatePalette(values.context(), {{colorMap}});
  if (components > 2 || colors_.kind == ColorKind::LABELS) legends_.clear();

  isTranslucent_ &= components <= 2;
  // Many images have an alpha channel that is opaque all over, and blending would cost them their depth.
  if (!isTranslucent_ && components % 2 == 0) {
    isTranslucent_ = values.bounds()[components - 1].min < algorithms::opaqueLevel(values.layout().type) * 254.5 / 255;
  }
}

void Coloring::updateImage(Array& values, const SoCudaColorMap* colorMap, const SoMFNode& channelMaps) {
  const std::vector<ColorRamp> ramps = channelRampsOf(values.layout(), colorMap, channelMaps);
  if (ramps.empty()) return update(values, colorMap, imageRuleOf(colorMap, values.layout()));
  std::vector<ScaleRule> rules(ramps.size());
  std::ranges::transform(ramps, rules.begin(),
                         [&](const ColorRamp& ramp) { return channelRuleOf(ramp.map, values.layout()); });
  colors_.kind = ColorKind::CHANNELS;
  colors_.onlyComponent.reset();
  updateScales(values, ramps, rules, 1);
  updatePalette(values.context(), ramps);
}

void Coloring::updateScales(Array& values, const std::vector<ColorRamp>& ramps, const std::vector<ScaleRule>& rules,
                            int components) {
  Context& context = values.context();
  auto* const scales = scaleMemory_.reserveFor<algorithms::ValueScale>(context, maxComponents);
  colors_.scale = scales;
  legends_.clear();
  for (int index = 0; index < std::ssize(rules); ++index) {
    const int first = colors_.onlyComponent.value_or(index);
    const ScaleRule& rule = rules[index];
    algorithms::resolveScale(context.stream(), rule, rule.followsData ? values.boundsOnDevice() + first : nullptr,
                             components, scales + index);
    if (hasLegend(ramps[index].map)) legends_.push_back({ramps[index], scaleOnHost(values, rule, first, components)});
  }
}

void Coloring::updatePalette(Context& context, const std::vector<ColorRamp>& ramps) {
  std::vector<std::pair<ColorRamp, SbUniqueId>> sources(ramps.size());
  std::ranges::transform(ramps, sources.begin(),
                         [](const ColorRamp& ramp) { return std::pair(ramp, ramp.map ? ramp.map->getNodeId() : 0); });
  const bool isOfLabels = colors_.kind == ColorKind::LABELS;
  if (sources != paletteSources_ || isOfLabels != isPaletteOfLabels_) {
    std::vector<Rgba> palette;
    if (isOfLabels) std::ranges::transform(labelColorsOf(ramps[0].map), std::back_inserter(palette), toRgba);
    for (int index = 0; !isOfLabels && index < std::ssize(ramps) * algorithms::paletteSize; ++index) {
      const auto [ramp, level] = std::div(index, algorithms::paletteSize);
      palette.push_back(toRgba(ramps[ramp].at(static_cast<float>(level) / (algorithms::paletteSize - 1))));
    }
    if (palette != palette_) {
      auto* const memory = paletteMemory_.reserveFor<Rgba>(context, std::ssize(palette));
      context.stream().upload(memory, palette.data(), std::span(palette).size_bytes());
      colors_.palette = memory;
      colors_.cycle = static_cast<int>(palette.size());
      palette_ = std::move(palette);
    }
    paletteSources_ = std::move(sources);
    isPaletteOfLabels_ = isOfLabels;
  }
  isTranslucent_ = std::ranges::any_of(palette_, [](Rgba color) { return color.alpha < 255; });
}

bool Coloring::hasOpaqueColors() const {
  return std::ranges::any_of(palette_, [](Rgba color) { return color.alpha == 255; });
}

std::vector<LegendSource> Coloring::legends(const std::string& unit) const {
  std::vector<LegendSource> named = legends_;
  for (LegendSource& legend : named) legend.unit = unit;
  return named;
}

algorithms::ValueScale scaleOnHost(Array& values, const ScaleRule& rule, int first, int count) {
  return rule.resolve(rule.followsData ? &values.bounds()[first] : nullptr, count);
}

}  // namespace inventor_cuda
