#include "inventor_cuda/drawing/ColorRamp.h"

#include <fmt/format.h>
#include <inventor_cuda/Fields.h>

#include <cmath>

#include "algorithms/color/SampleColors.h"
#include "inventor_cuda/core/FieldChecks.h"

namespace inventor_cuda {
namespace {

bool choosesColors(const SoCudaColorMap* map) { return map && (isSet(map->map) || map->colors.getNum() > 0); }

}  // namespace

SbColor4f ColorRamp::at(float level) const {
  const SbColor4f own = map ? map->getColor(level) : SbColor4f(level, level, level, 1);
  return hue ? SbColor4f(SbColor(*hue * level), own[3]) : own;
}

algorithms::ScaleRule ruleOf(const SoCudaColorMap* map) {
  if (!map) return {};
  const bool isLogarithmic = map->scale.getValue() == SoCudaColorMap::LOG;
  const auto [low, high] = map->range.getExact();
  if (low >= high) return {.isLogarithmic = isLogarithmic};
  if (!std::isfinite(high - low)) throw FieldError(map->range, "its ends must be finite");
  if (isLogarithmic && low <= 0)
    throw FieldError(map->range, fmt::format("a LOG scale must start above 0, not at {:g}", low));
  return {low, high, false, isLogarithmic};
}

algorithms::ScaleRule imageRuleOf(const SoCudaColorMap* map, const Layout& layout) {
  if (map || layout.type == ElementType::UINT8 || layout.components == 1) return channelRuleOf(map, layout);
  return layout.type == ElementType::UINT16 ? algorithms::ScaleRule{0, 65535, false}
                                            : algorithms::ScaleRule{0, 1, true};
}

algorithms::ScaleRule channelRuleOf(const SoCudaColorMap* map, const Layout& layout) {
  return !map && layout.type == ElementType::UINT8 ? algorithms::ScaleRule{0, 255, false} : ruleOf(map);
}

std::vector<ColorRamp> channelRampsOf(const Layout& layout, const SoCudaColorMap* shared, const SoMFNode& channelMaps) {
  if (layout.description.meaning != Meaning::CHANNELS && channelMaps.getNum() == 0) return {};
  std::vector<ColorRamp> ramps;
  for (int channel = 0; channel < layout.components; ++channel) {
    const auto* own =
        settingsIn<SoCudaColorMap>(channel < channelMaps.getNum() ? channelMaps[channel] : nullptr, channelMaps);
    if (own && own->map.getValue() == SoCudaColorMap::LABELS)
      throw FieldError(channelMaps, "a channel cannot be shown as LABELS; give the labels a shape of their own");
    ramps.push_back({own ? own : shared, choosesColors(own)
                                             ? std::nullopt
                                             : std::optional(SoCudaColorMap::getChannelColor(layout, channel))});
    if (own && own->colors.getNum() == 1) ramps.back().hue = own->colors[0];
  }
  return ramps;
}

bool isColoredAsLabels(const Layout& layout, const SoCudaColorMap* map) {
  if (layout.components > 1 || isComplex(layout.type)) return false;
  if (map && map->map.getValue() == SoCudaColorMap::LABELS) return true;
  return layout.description.meaning == Meaning::LABELS && !choosesColors(map) && !(map && isSet(map->range));
}

bool holdsLabels(const Layout& layout, const SoCudaColorMap* map) {
  return isColoredAsLabels(layout, map) || algorithms::holdsRegions(layout) ||
         (layout.components == 1 && layout.description.meaning == Meaning::LABELS);
}

}  // namespace inventor_cuda
