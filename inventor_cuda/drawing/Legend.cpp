#include "inventor_cuda/drawing/Legend.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoViewportRegionElement.h>
#include <inventor_cuda/SoCudaColorMap.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/drawing/Overlays.h"
#include "inventor_cuda/drawing/Ticks.h"

namespace inventor_cuda {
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

// A map that stands in the scene by itself shows its legend. This is here so that the map's source needs no drawing.
void SoCudaColorMap::GLRender(SoGLRenderAction* action) {
  using namespace inventor_cuda;
  const auto [low, high] = range.getExact();
  const algorithms::ValueScale values =
      algorithms::ScaleRule{low, high, false, scale.getValue() == LOG}.resolve(nullptr, 1);
  if (hasLegend(this) && !values.isEmpty()) Legend::show(*action, {{{this}, values}});
}
