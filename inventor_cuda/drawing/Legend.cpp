#include "inventor_cuda/drawing/Legend.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoViewportRegionElement.h>
#include <fmt/format.h>
#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SoCudaColorMap.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "algorithms/color/SampleColors.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/drawing/Overlays.h"
#include "inventor_cuda/drawing/Ticks.h"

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

namespace {

/// Returns the width that the legend takes, in pixels.
int sketchLegend(Sketch& sketch, const LegendSource& source, int viewportHeight, const SbColor& paper) {
  std::string title = source.ramp.map->legend.getValue().getString();
  if (!source.unit.empty() && !title.ends_with(')')) title += " (" + source.unit + ')';
  const float unit = sketch.em();
  const float padding = std::round(unit * 0.75F);
  const float barBottom = unit + padding + std::round(unit / 3);
  const float barRight = padding + unit;
  const int barHeight = std::max(viewportHeight / 3, 16);
  const float barTop = barBottom + static_cast<float>(barHeight);
  const auto heightOf = [&](double level) {
    return std::round(barBottom + static_cast<float>(level * (barHeight - 1)));
  };

  float right = barRight;
  const auto write = [&](const std::string& words, float x, float y) {
    const SbBox2f box = sketch.boxOf(words, {x, y});
    sketch.text(words, box, sketch.ink());
    right = std::max(right, box.getMax()[0]);
  };
  write(title, padding, barTop + unit);
  std::vector<Tick> ticks = ticksOf(source.scale, std::clamp(barHeight / static_cast<int>(2 * unit), 3, 8));
  // One number alone gives no scale.
  if (ticks.size() < 2) ticks = ticksOf(source.scale, 7);
  for (const Tick& tick : ticks) write(tick.label, barRight + 0.6F * unit, heightOf(tick.level) - 0.35F * unit);

  right = std::ceil(right) + padding;
  sketch.rectangle({0, unit, right, barTop + unit + padding + std::round(0.75F * unit)}, paper);
  // Without a frame, a bar that ends in the background's colour would have no visible end.
  sketch.rectangle({padding - 1, barBottom - 1, barRight + 1, barTop + 1}, (sketch.ink() + paper) / 2);
  for (int row = 0; row < barHeight; ++row) {
    const float level = static_cast<float>(row) / static_cast<float>(barHeight - 1);
    sketch.rectangle({padding, heightOf(level), barRight, heightOf(level) + 1},
                     SbColor(source.ramp.at(level).getValue()));
  }
  for (const Tick& tick : ticks)
    sketch.rectangle({barRight, heightOf(tick.level), barRight + std::round(unit / 3), heightOf(tick.level) + 1},
                     sketch.ink());
  return static_cast<int>(right + unit);
}

}  // namespace

void Legend::show(SoGLRenderAction& action, const std::vector<LegendSource>& sources) {
  // Legends are placed from the right edge towards the left.
  for (int rank = 0; const LegendSource& source : sources | std::views::reverse) showOne(action, source, rank++);
}

void Legend::showOne(SoGLRenderAction& action, const LegendSource& source, int rank) {
  const SoCudaColorMap& map = *source.ramp.map;
  if (!Inset::canShow(action, map) || action.isRenderingTranspPaths()) return;
  if (!map.drawnLegend_) map.drawnLegend_ = std::make_unique<Legend>();
  Legend& legend = *map.drawnLegend_;
  const SbViewportRegion viewport = SoViewportRegionElement::get(action.getState());
  const SbVec2s size = viewport.getViewportSizePixels();
  Sketch& sketch = legend.sketchOf(source, size);
  using Entry = std::pair<LegendSource, int>;
  static SceneLog<Entry> log;
  std::vector<LegendSource> drawn;
  int margin = 0;
  for (const auto& [other, width] :
       log.enter(action, {source, legend.width_}, [](const Entry& /*any*/) { return true; }, rank)) {
    if (other == source) return;
    if (std::ranges::count(drawn, other) == 0) margin += width;
    drawn.push_back(other);
  }
  succeeds(describe(map), [&] {
    legend.inset_.draw(action, sketch.sceneFor(size, {static_cast<float>(legend.width_ + margin - size[0]), 0}),
                       viewport);
  });
}

Sketch& Legend::sketchOf(const LegendSource& source, const SbVec2s& viewport) {
  const Key key{source.ramp.map->getNodeId(), source, viewport, isLightColor(backgroundColor())};
  if (sketch_ && key == key_) return *sketch_;
  key_ = key;
  const SbColor paper = key.isLight ? SbColor(1, 1, 1) : SbColor(0.13F, 0.14F, 0.17F);
  Sketch& sketch = sketch_.emplace(std::round(std::max(static_cast<float>(viewport[1]) / 60, 12.0F)), paper);
  width_ = sketchLegend(sketch, source, viewport[1], paper);
  return sketch;
}

}  // namespace inventor_cuda

// A map that stands in the scene by itself shows its legend.
void SoCudaColorMap::GLRender(SoGLRenderAction* action) {
  using namespace inventor_cuda;
  const auto [low, high] = range.getExact();
  const algorithms::ValueScale values =
      algorithms::ScaleRule{low, high, false, scale.getValue() == LOG}.resolve(nullptr, 1);
  if (hasLegend(this) && !values.isEmpty()) Legend::show(*action, {{{this}, values}});
}
