#include "editing/ColorFitting.h"

#include <inventor_cuda/SoCudaIsosurface.h>
#include <inventor_cuda/SoCudaVolume.h>
#include <inventor_cuda/toolkit/views/Layouts.h>
#include <inventor_cuda/toolkit/views/VolumeLook.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "Toolkit.h"
#include "editing/Visibility.h"

namespace viewer {
namespace {

void clear(Edit& edit, SoMField& field) {
  edit.remember(field);
  field.disconnect();
  field.setNum(0);
  field.setDefault(TRUE);
}

void setRange(Edit& edit, SoCudaColorMap& map, const Range& range) {
  edit.remember(map.range);
  map.range.disconnect();
  map.range.setExact(range);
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

void fitToLabels(Edit& edit, const Subject& subject, SoCudaColorMap::Map map) {
  if (auto* surface = dynamic_cast<SoCudaIsosurface*>(subject.shape); surface && !surface->level.isConnected()) {
    edit.remember(surface->level);
    surface->level.setDefault(TRUE);
    surface->touch();
  }
  if (!subject.colors || subject.colors->map.getValue() == map) return;
  edit.remember(subject.colors->map);
  subject.colors->map = map;
  setRange(edit, *subject.colors, {0, 0});
  clear(edit, subject.colors->colors);
  clear(edit, subject.colors->opacity);
}

bool changesValues(SoCudaNode& filter, SoCudaNode& input) {
  const std::optional<inventor_cuda::Layout> before = layoutOf(input);
  const std::optional<inventor_cuda::Layout> after = layoutOf(filter);
  if (!before || !after) return false;
  if (areLabels(*before) != areLabels(*after) || before->description.isOfRegions != after->description.isOfRegions)
    return true;
  const std::optional<inventor_cuda::Statistics> old = Overview(input).node().getStatistics();
  const std::optional<inventor_cuda::Statistics> now = Overview(filter).node().getStatistics();
  if (!old || !now) return false;
  // Smoothing narrows the values, and its result is best seen in the same colours.
  return std::abs(now->mean - old->mean) > 0.1 * old->stddev || now->stddev > 2 * old->stddev;
}

std::string wholeTextOf(const SoField& field) {
  SbString text;
  inventor_cuda::copyOf(field)->get(text);
  return text.getString();
}

/// Whether almost no values lie in the range, or nearly all lie in one narrow part of it.
bool haveLeft(const Subject& subject, const Range& range, bool mayPreview) {
  const Overview preview(*subject.array,
                         mayPreview && !needsIteration(*subject.array) ? subject.array->copyPreview() : std::nullopt);
  if (!preview.isCoarse() && !layoutOf(*subject.array)) return false;
  const Selection samples(preview.node());
  const int component = std::min(subject.coloredComponent.value_or(0), samples.components() - 1);
  const double margin = (range[1] - range[0]) / 20;
  const double middle = std::midpoint(range[0], range[1]);
  double finite = 0;
  double aboveStart = 0;
  double belowEnd = 0;
  double offMiddle = 0;
  for (std::int64_t sample = 0; sample < samples.count(); ++sample) {
    const double value = samples.valueOf(sample, component);
    finite += std::isfinite(value) ? 1 : 0;
    aboveStart += value > range[0] + margin ? 1 : 0;
    belowEnd += value < range[1] - margin ? 1 : 0;
    offMiddle += std::abs(value - middle) > margin ? 1 : 0;
  }
  // Averaging narrows the values, so a preview can only tell that they have stayed.
  return std::min({aboveStart, belowEnd, offMiddle}) < finite / 5000 &&
         (!preview.isCoarse() || haveLeft(subject, range, false));
}

}  // namespace

void UsersValues::note(const SoField& field) {
  const std::string name = nameOf(field);
  if (name == "range" || name == "level" || name == "opacity") values_.emplace(&field, wholeTextOf(field));
}

bool UsersValues::has(const SoField& field) const {
  return !field.isDefault() && values_.contains({&field, wholeTextOf(field)});
}

void fitToValues(Edit& edit, const Subject& subject) {
  const std::optional<inventor_cuda::Layout> layout = subject.array ? layoutOf(*subject.array) : std::nullopt;
  if (!layout) return;
  if (areLabels(*layout)) return fitToLabels(edit, subject, SoCudaColorMap::LABELS);
  if (layout->description.isOfRegions) return fitToLabels(edit, subject, SoCudaColorMap::VIRIDIS);
  if (subject.colors && subject.colors->map.getValue() == SoCudaColorMap::LABELS) {
    if (looksLikeLabels(*subject.array)) return;
    edit.remember(subject.colors->map);
    subject.colors->map = SoCudaColorMap::GRAY;
    subject.colors->map.setDefault(TRUE);
  }
  const Selection samples(*subject.array);
  const Distribution values(samples, std::min(subject.coloredComponent.value_or(0), layout->components - 1));
  if (!values.varies()) return;
  if (auto* surface = dynamic_cast<SoCudaIsosurface*>(subject.shape); surface && !surface->level.isConnected()) {
    edit.remember(surface->level);
    surface->level.setExact({surfaceLevelOf(values, true)});
  }
  if (!subject.colors || dynamic_cast<SoCudaIsosurface*>(subject.shape)) return;

  SoCudaColorMap& map = *subject.colors;
  if (isComplex(layout->type)) return fitToSpectrum(edit, map);
  if (map.scale.getValue() == SoCudaColorMap::LOG) return setRange(edit, map, {0, 0});
  if (subject.isChannel) return setRange(edit, map, imageRangeOf(values, *layout));
  if (isCompositeVolume(subject.shape) && layout->components == 1)
    return fitComposite(edit, map, compositeLook(values, true));
  const auto* volume = dynamic_cast<const SoCudaVolume*>(subject.shape);
  const bool isAverage = volume && volume->mode.getValue() == SoCudaVolume::AVERAGE;
  Range range = isAverage           ? averageLook(samples).range
                : isVolume(*layout) ? plainLook(values).range
                                    : imageRangeOf(values, *layout);
  if (map.map.getValue() == SoCudaColorMap::SEISMIC && range[0] < 0) {
    const double reach = std::max(-values.quantile(0.01), values.quantile(0.99));
    range = {-reach, reach};
  }
  setRange(edit, map, range);
}

void followValues(Edit& edit, SoGroup& root, SbUniqueId since, const UsersValues& users, bool mayPreview) {
  const SceneIndex scene(root);
  for (SoFieldContainer* object : scene.objects()) {
    const auto* map = dynamic_cast<SoCudaColorMap*>(object);
    const auto* surface = dynamic_cast<SoCudaIsosurface*>(object);
    const SoField* field = map ? &map->range : surface ? static_cast<const SoField*>(&surface->level) : nullptr;
    if (!field || field->isDefault() || field->isConnected() || users.has(*field) ||
        !scene.includedFrom(*object).empty())
      continue;
    const Subject subject = subjectOf(scene, *object);
    const auto* shape = dynamic_cast<const SoNode*>(subject.shape);
    if (!shape || shape->getNodeId() < since || !subject.array || isShown(scene, *shape) == false) continue;
    const Range range = map ? map->range.getExact() : Range{surface->level.getExact()[0], surface->level.getExact()[0]};
    if ((map && (range[0] >= range[1] || dynamic_cast<const SoCudaIsosurface*>(shape))) ||
        !haveLeft(subject, range, mayPreview))
      continue;
    if (!map || !users.has(map->opacity) || !isCompositeVolume(shape)) {
      fitToValues(edit, subject);
    } else if (const Distribution values{Selection(*subject.array)}; values.varies()) {
      setRange(edit, *subject.colors, compositeLook(values, false).range);
    }
  }
}

void fitToSuccessor(Edit& edit, const SceneIndex& scene, SoCudaNode& before, SoCudaNode& after) {
  for (const SoSFNode* use : scene.usesOf(before)) {
    if (!drawsArray(*use->getContainer())) continue;
    const Subject subject = subjectOf(scene, *use->getContainer());
    if (subject.array == &after && changesValues(after, before)) fitToValues(edit, subject);
  }
}

}  // namespace viewer
