#include "inventor_cuda/drawing/Medium.h"

#include <algorithm>

#include "algorithms/volume/Ray.h"

namespace inventor_cuda {

using namespace algorithms;

namespace {

/// Without opacities the highest level hides what lies a sixteenth of the volume behind it.
float slopeFor(const Layout& layout, const SoCudaColorMap* map, RayMode mode) {
  const bool hasSlope = mode == RayMode::COMPOSITE && (!map || map->opacity.getNum() == 0);
  return hasSlope ? std::min(16 / static_cast<float>(std::ranges::max(layout.dimensions)), 1.0F) : 0;
}

/// A projection of colours is that of each.
std::vector<ColorRamp> primariesFor(const Layout& layout, const SoCudaColorMap* map) {
  if (layout.components < 3) return {{map}};
  return {{map, SbColor(1, 0, 0)}, {map, SbColor(0, 1, 0)}, {map, SbColor(0, 0, 1)}};
}

}  // namespace

void Medium::update(Array& values, const Settings& settings) {
  volumes_ = std::make_shared<Volumes>();
  legends_.clear();
  const Layout& layout = values.layout();
  std::size_t usedParts = 1;
  if (!settings.channels.empty()) {
    for (int channel = 0; const ColorRamp& ramp : settings.channels)
      addValues(values, settings, ramp, channelRuleOf(ramp.map, layout), channel++);
    for (RayVolume& volume : *volumes_) volume.kind = RayVolume::Kind::CHANNEL;
  } else if (holdsLabels(layout, settings.map)) {
    addLabels(values, settings);
  } else if (layout.components == 1) {
    addValues(values, settings, {settings.map}, ruleOf(settings.map), 0);
  } else if (settings.mode != RayMode::COMPOSITE) {
    for (int component = 0; const ColorRamp& ramp : primariesFor(layout, settings.map))
      addValues(values, settings, ramp, imageRuleOf(settings.map, layout), component++);
    legends_.clear();
  } else {
    addColors(values, settings);
    usedParts = parts_.size();
  }
  for (std::size_t index = std::max(usedParts, volumes_->size()); index < parts_.size(); ++index) parts_[index] = {};
}

void Medium::Part::copy(const Array& values, const Settings& settings, const LevelsSource& source) {
  if (source == levelsSource) return;
  const Stream stream = values.context().stream();
  const Layout& layout = values.layout();
  const auto copySlab = [&](const ConstArrayView& slices, std::int64_t first) {
    levels.copy(stream, {slices, first, layout.dimensions[2]}, source.scale, source.first, source.count);
  };
  if (source.count == 0) {
    levels.copyLabels(stream, values.view());
  } else if (settings.large->isStandIn(values)) {
    settings.large->forEachSlab(Levels::slabMultiple,
                                levelsSource ? 0 : Levels::bytesFor(layout, stream.isHost()) / layout.components,
                                copySlab);
  } else {
    copySlab(values.view(), 0);
  }
  levelsSource = source;
}

RayVolume& Medium::add(const Array& values, const Settings& settings, const LevelsSource& source, const Look& look) {
  const Stream stream = values.context().stream();
  Part& part = parts_.at(volumes_->size());
  part.copy(values, settings, source);
  if (look != part.look) {
    part.transfer.set(stream, [&](float level) {
      const SbColor4f color = look.ramp.at(level);
      const float opacity = look.isOfLabels  ? (level > 0.45F ? labelOpacity : 0)
                            : look.slope > 0 ? level * look.slope
                                             : color[3];
      return Transfer::Look{{color[0], color[1], color[2]}, opacity};
    });
  }
  if (look != part.look || source != part.emptySpaceSource)
    part.emptySpace.find(stream, part.levels, part.transfer.onDevice());
  part.look = look;
  part.emptySpaceSource = source;
  volumes_->push_back({part.levels.reader(), part.transfer.onDevice(), part.emptySpace.map(),
                       Basis<float>::of(values.layout().matrix, 1 / settings.thickness), settings.mode});
  return volumes_->back();
}

void Medium::addValues(Array& values, const Settings& settings, const ColorRamp& ramp, const ScaleRule& rule,
                       int component) {
  const ValueScale scale = scaleOnHost(values, rule, component);
  if (scale.isEmpty()) return;
  add(values, settings, {values.version(), scale, component, 1},
      {ramp, ramp.map ? ramp.map->getNodeId() : 0, slopeFor(values.layout(), ramp.map, settings.mode)});
  if (hasLegend(ramp.map)) legends_.push_back({ramp, scale, values.layout().description.valueUnit});
}

/// The opacity goes by the last component where that is one, and else by the brightest.
void Medium::addColors(Array& values, const Settings& settings) {
  const Layout& layout = values.layout();
  const ValueScale scale = scaleOnHost(values, imageRuleOf(settings.map, layout), 0, layout.components);
  if (scale.isEmpty()) return;
  const int colors = colorComponents(layout.components);
  const bool hasOpacity = layout.components > colors;
  const LevelsSource source =
      hasOpacity
          ? LevelsSource{values.version(), ScaleRule{0, opaqueLevel(layout.type), false}.resolve(nullptr, 1), colors, 1}
          : LevelsSource{values.version(), scale, 0, colors};
  const float slope = slopeFor(layout, settings.map, settings.mode);
  RayVolume& volume =
      add(values, settings, source,
          {{settings.map}, settings.map ? settings.map->getNodeId() : 0, hasOpacity && slope > 0 ? 1 : slope});
  volume.kind = RayVolume::Kind::COLORS;
  for (int index = 0; index < 3; ++index) {
    if (index < colors) parts_[1 + index].copy(values, settings, {values.version(), scale, index, 1});
    volume.rgb[index] = parts_[1 + index % colors].levels.reader();
  }
}

/// Rays find where labels are as they do in a mask, and read each one's number from the array itself.
void Medium::addLabels(Array& values, const Settings& settings) {
  labelColors_.update(values, settings.map, ruleOf(settings.map));
  RayVolume& volume = add(values, settings, {values.version()}, {.isOfLabels = true});
  // The greatest or the mean of labels is no label.
  volume.mode = RayMode::COMPOSITE;
  volume.kind = RayVolume::Kind::LABELS;
  volume.labels = {values.view(), labelColors_.colors()};
  legends_ = labelColors_.legends("");
}

std::optional<Double3> Medium::placeSeen(Stream stream, Double3 origin, Double3 direction,
                                         const std::function<bool(Double3)>& counts) const {
  const RayVolume& first = volumes_->front();
  direction = direction * (1 / lengthOf(direction));
  // From the point nearest to the volume's middle, floats are exact enough.
  origin = origin + direction * dot(first.levels.last.as<double>() * 0.5 - origin, direction);
  Stretch inside{-INFINITY, INFINITY};
  inside.narrowToBox(origin.as<float>(), direction.as<float>(), first.levels.last);
  if (!inside.exists() || !std::isfinite(inside.to - inside.from)) return std::nullopt;

  constexpr double stepsPerSample = 4;
  const auto count = static_cast<std::int64_t>(std::ceil((inside.to - inside.from) * stepsPerSample));
  const Double3 step = direction * ((inside.to - inside.from) / static_cast<double>(count));
  const Double3 start = origin + direction * inside.from + step * 0.5;
  const auto placeOf = [&](std::int64_t index) { return start + step * static_cast<double>(index); };
  // Of the channel that has the most at each place.
  std::vector<float> highest(count, -INFINITY);
  std::vector<float> densities(count);
  std::vector<float> levels(count);
  for (std::size_t part = 0; part < volumes_->size(); ++part) {
    readLevels(stream, (*volumes_)[part].levels, start.as<float>(), step.as<float>(), count, levels.data());
    const TransferTable table = parts_[part].transfer.onHost();
    for (std::int64_t index = 0; index < count; ++index) {
      if (std::isnan(levels[index]) || !counts(placeOf(index))) continue;
      highest[index] = std::max(highest[index], levels[index]);
      densities[index] = std::max(densities[index], table.pointAt(TransferTable::placeOf(levels[index])).density);
    }
  }

  if (first.mode != RayMode::COMPOSITE) {
    const std::int64_t index = std::ranges::max_element(highest) - highest.begin();
    return densities[index] > 0 ? std::optional(placeOf(index)) : std::nullopt;
  }
  const double thickness = lengthOf(first.toThickness * step.as<float>());
  std::vector<double> opacities(count);
  double depth = 0;
  for (std::int64_t index = 0; index < count; ++index) {
    depth += densities[index] * thickness;
    opacities[index] = -std::expm1(-depth);
  }
  // A haze that can hardly be seen should not take the picks from what is behind it.
  constexpr double faintest = 0.05;
  if (opacities.back() < faintest) return std::nullopt;
  std::int64_t index = std::ranges::lower_bound(opacities, opacities.back() / 2) - opacities.begin();
  // At a label's rim the nearest sample may be background.
  while (first.kind == RayVolume::Kind::LABELS && index + 1 < count && highest[index + 1] > highest[index]) ++index;
  return placeOf(index);
}

}  // namespace inventor_cuda
