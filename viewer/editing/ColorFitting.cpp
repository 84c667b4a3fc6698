#include "editing/ColorFitting.h"

#include <inventor_cuda/SoCudaIsosurface.h>
#include <inventor_cuda/SoCudaVolume.h>

#include <algorithm>
#include <cmath>

#include "scene/VolumeLook.h"

namespace viewer {
namespace {

void clear(Edit& edit, SoMField& field) {
  edit.remember(field);
  field.disconnect();
  field.setNum(0);
  field.setDefault(TRUE);
}

void setRange(Edit& edit, SoCudaColorMap& map, const SbVec2f& range) {
  edit.remember(map.range);
  map.range.disconnect();
  map.range = range;
}

/// A spectrum spans many decades, and its zero frequency would take all of a linear range.
void fitToSpectrum(Edit& edit, SoCudaColorMap& map) {
  edit.remember(map.scale);
  map.scale = SoCudaColorMap::LOG;
  setRange(edit, map, {0, 0});
  clear(edit, map.opacity);
}

void fitComposite(Edit& edit, SoCudaColorMap& map, const VolumeLook& look) {
  setRange(edit, map, look.range);
  clear(edit, map.opacity);
  if (map.map.isDefault()) clear(edit, map.colors);
  adopt(look, map);
}

bool changesValues(SoCudaNode& filter, SoCudaNode& input) {
  if (!layoutOf(input) || !layoutOf(filter)) return false;
  const std::optional<inventor_cuda::Statistics> old = input.getStatistics();
  const std::optional<inventor_cuda::Statistics> now = filter.getStatistics();
  if (!old || !now) return false;
  // Smoothing narrows the values, and its result is best seen in the same colours.
  return std::abs(now->mean - old->mean) > 0.1 * old->stddev || now->stddev > 2 * old->stddev;
}

}  // namespace

void fitToValues(Edit& edit, const Subject& subject) {
  const std::optional<inventor_cuda::Layout> layout = subject.array ? layoutOf(*subject.array) : std::nullopt;
  if (!layout) return;
  const Selection samples(*subject.array);
  const Distribution values(samples, std::min(subject.coloredComponent.value_or(0), layout->components - 1));
  if (!values.varies()) return;
  if (auto* surface = dynamic_cast<SoCudaIsosurface*>(subject.shape); surface && !surface->level.isConnected()) {
    edit.remember(surface->level);
    surface->level = surfaceLevelOf(compositeLook(samples, values, true));
  }
  if (!subject.colors) return;

  SoCudaColorMap& map = *subject.colors;
  if (isComplex(layout->type)) return fitToSpectrum(edit, map);
  if (map.scale.getValue() == SoCudaColorMap::LOG) return setRange(edit, map, {0, 0});
  if (isCompositeVolume(subject.shape)) return fitComposite(edit, map, compositeLook(samples, values, true));
  const auto* volume = dynamic_cast<const SoCudaVolume*>(subject.shape);
  const bool isAverage = volume && volume->mode.getValue() == SoCudaVolume::AVERAGE;
  SbVec2f range = (isAverage ? averageLook(samples) : plainLook(values)).range;
  if (map.map.getValue() == SoCudaColorMap::SEISMIC && range[0] < 0) {
    const float reach = std::max(-values.quantile(0.01), values.quantile(0.99));
    range.setValue(-reach, reach);
  }
  setRange(edit, map, range);
}

void fitToSuccessor(Edit& edit, const SceneIndex& scene, SoCudaNode& before, SoCudaNode& after) {
  for (const SoSFNode* use : scene.usesOf(before)) {
    if (!drawsArray(*use->getContainer())) continue;
    const Subject subject = subjectOf(scene, *use->getContainer());
    if (subject.array == &after && changesValues(after, before)) fitToValues(edit, subject);
  }
}

}  // namespace viewer
