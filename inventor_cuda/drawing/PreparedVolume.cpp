#include "inventor_cuda/drawing/PreparedVolume.h"

#include <algorithm>

#include "algorithms/bricks/BrickCopy.h"
#include "algorithms/volume/Ray.h"

namespace inventor_cuda {

using namespace algorithms;

namespace {

/// If the map has no opacities, the highest level becomes nearly opaque over a sixteenth of the volume's length.
float slopeFor(const Layout& layout, const SoCudaColorMap* map, RayMode mode) {
  const bool hasSlope = mode == RayMode::COMPOSITE && (!map || map->opacity.getNum() == 0);
  return hasSlope ? std::min(16 / static_cast<float>(std::ranges::max(layout.dimensions)), 1.0F) : 0;
}

/// Larger bricks lose less to their aprons, and a warp seldom waits for a ray that changes bricks. But more hidden
/// samples are read, and a small budget would hold too few bricks.
std::int64_t brickSideFor(const dataflow::Step& step) {
  const std::size_t budget = Budget::of(*step.context).bytes;
  if (step.context->isHost() || budget < std::size_t{4} << 30) return budget >= 256 << 20 ? 64 : 32;
  const bool isSmall = step.layout.byteCount() <= budget / 8 && step.layout.sampleBytes() <= 4;
  return isSmall ? 256 : 128;
}

/// A colour volume is projected one primary at a time.
std::vector<ColorRamp> primariesFor(const Layout& layout, const SoCudaColorMap* map) {
  if (layout.components < 3) return {{map}};
  return {{map, SbColor(1, 0, 0)}, {map, SbColor(0, 1, 0)}, {map, SbColor(0, 0, 1)}};
}

}  // namespace

void PreparedVolume::update(Array& values, const Settings& settings) {
  const bool hasBricks = !values.view().data;
  if (hasBricks != (bricks_ != nullptr)) {
    parts_ = {};
    labelMemory_.release();
    bricks_ = hasBricks ? std::make_shared<Bricks>() : nullptr;
  }
  values_ = &values;
  settings_ = settings;
  volumes_ = std::make_shared<Volumes>();
  isBuilt_ = false;
  wholeBytes_ = VolumeTexture::bytesFor(values.layout(), values.context().isHost());
  if (!hasBricks) prepare();
}

void PreparedVolume::follow(const dataflow::StepPtr& step, void* owner) {
  const std::int64_t side = brickSideFor(*step);
  Bricks::Form form{.apron = {rayApron, rayApron, rayApron},
                    .region = step->layout.box(),
                    .mostSamples = std::int64_t{1} << (step->context->isHost() ? 29 : 31),
                    .weight = 8,
                    .areLabels = settings_.channels.empty() && holdsLabels(step->layout, settings_.map)};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t length = step->layout.dimensions[axis] + 2 * form.apron[axis];
    form.side[axis] =
        std::min(side, divideRoundingUp<std::int64_t>(length, VolumeTexture::alignment) * VolumeTexture::alignment);
  }
  bricks_->follow(step, form, owner);
}

void PreparedVolume::prepare() {
  if (!std::exchange(isBuilt_, true)) build();
  if (bricks_ && !volumes_->empty()) {
    const Layout& layout = values_->layout();
    std::size_t bytes = volumes_->front().kind == RayVolume::Kind::LABELS ? layout.sampleBytes() : 0;
    for (const Part& part : parts_) {
      if (part.source)
        bytes +=
            VolumeTexture::texelBytes(layout.type, part.source->scale, part.source->count, values_->context().isHost());
    }
    const auto release = [this] {
      for (Part& part : parts_) part.levels = {};
      labelMemory_.release();
    };
    bricks_->prepare({bytes, release, std::bind_front(&PreparedVolume::store, this), [this] { connect(); }});
  }
  connect();
}

void PreparedVolume::build() {
  legends_.clear();
  const Layout& layout = values_->layout();
  const SoCudaColorMap* const map = settings_.map;
  std::size_t usedParts = 0;
  if (!settings_.channels.empty()) {
    for (int channel = 0; const ColorRamp& ramp : settings_.channels)
      addValues(ramp, channelRuleOf(ramp.map, layout), channel++);
    for (RayVolume& volume : *volumes_) volume.kind = RayVolume::Kind::CHANNEL;
  } else if (holdsLabels(layout, map)) {
    addLabels();
  } else if (layout.components == 1) {
    addValues({map}, ruleOf(map), 0);
  } else if (settings_.mode != RayMode::COMPOSITE) {
    for (int component = 0; const ColorRamp& ramp : primariesFor(layout, map))
      addValues(ramp, imageRuleOf(map, layout), component++);
    legends_.clear();
  } else {
    addColors();
    usedParts = 1 + colorComponents(layout.components);
  }
  // A constant volume keeps its first part for the next result.
  for (std::size_t index = std::max({usedParts, volumes_->size(), std::size_t{1}}); index < parts_.size(); ++index)
    parts_[index] = {};
}

bool PreparedVolume::Part::choose(const LevelsSource& wanted, ElementType type, bool isHost) {
  const auto formOf = [&](const LevelsSource& one) {
    return std::tuple(one.version, one.first, one.count, one.scale.suitsFloat,
                      VolumeTexture::texelBytes(type, one.scale, one.count, isHost));
  };
  Rescaling found;
  bool serves = source == wanted;
  if (!serves && source && wanted.scale.suitsFloat && formOf(*source) == formOf(wanted)) {
    found = {static_cast<float>(wanted.scale.factor / source->scale.factor),
             static_cast<float>((source->scale.low - wanted.scale.low) * wanted.scale.factor)};
    // If the two scales differed more, the floats would be too coarse.
    constexpr float widestRatio = 256;
    serves = found.gain > 1 / widestRatio && found.gain < widestRatio && std::abs(found.bias) < widestRatio;
  }
  if (!serves) source = wanted;
  knowsEmptySpace &= std::exchange(rescaling, serves ? found : Rescaling()) == (serves ? found : Rescaling());
  return !serves;
}

void PreparedVolume::Part::copy(Stream stream, const VolumeTexture::Part& samples) {
  if (!source) return;
  knowsEmptySpace = false;
  source->count == 0 ? levels.copyLabels(stream, samples)
                     : levels.copy(stream, samples, source->scale, source->first, source->count);
}

void PreparedVolume::use(Part& part, const LevelsSource& source) {
  if (!part.choose(source, values_->layout().type, values_->context().isHost())) return;
  bricks_ ? bricks_->forget() : part.copy(values_->context().stream(), {values_->view()});
}

void PreparedVolume::store(const ConstArrayView& samples, const Box& box, const Dimensions& place,
                           const Dimensions& size) {
  Context& context = values_->context();
  const Layout layout = samples.layout.sized(box.size);
  const ArrayView brick{brick_.reserve(context, layout.byteCount()), layout};
  copyBrick(context.stream(), samples, box, brick);
  for (Part& part : parts_) part.copy(context.stream(), {brick, place, size});
  if (volumes_->front().kind != RayVolume::Kind::LABELS) return;
  labelAtlas_.layout = layout.sized(size);
  labelAtlas_.data = labelMemory_.reserve(context, labelAtlas_.layout.byteCount());
  copyBrick(context.stream(), samples, box, labelAtlas_, place);
}

void PreparedVolume::connect() {
  const auto readerOf = [&](std::size_t index) { return parts_[index].rescaling.of(parts_[index].levels.reader()); };
  for (std::size_t index = 0; index < volumes_->size(); ++index) {
    RayVolume& volume = (*volumes_)[index];
    Part& part = parts_[index];
    if (!std::exchange(part.knowsEmptySpace, true))
      part.emptySpace.find(values_->context().stream(), part.levels, part.rescaling, volume.table);
    volume.pages = bricks_ ? bricks_->pages() : nullptr;
    volume.levels = readerOf(index);
    volume.cells = part.emptySpace.map();
    for (int color = 0; volume.kind == RayVolume::Kind::COLORS && color < 3; ++color)
      volume.rgb[color] = readerOf(1 + color % colorComponents(values_->layout().components));
    if (volume.kind == RayVolume::Kind::LABELS)
      volume.labels = {bricks_ ? labelAtlas_ : values_->view(), labelColors_.colors()};
  }
}

RayVolume& PreparedVolume::add(const LevelsSource& source, const Look& look) {
  Part& part = parts_.at(volumes_->size());
  use(part, source);
  if (std::exchange(part.look, look) != look) {
    part.knowsEmptySpace = false;
    part.transfer.set(values_->context().stream(), [&](float level) {
      const SbColor4f color = look.ramp.at(level);
      const float opacity = look.isOfLabels  ? (level > 0.45F ? labelOpacity : 0)
                            : look.slope > 0 ? level * look.slope
                                             : color[3];
      return Transfer::Look{{color[0], color[1], color[2]}, opacity};
    });
  }
  const auto [width, height, depth] = values_->layout().dimensions;
  volumes_->push_back({.last = Vector3<std::int64_t>{width - 1, height - 1, depth - 1}.as<float>(),
                       .table = part.transfer.onDevice(),
                       .toThickness = Basis<float>::of(values_->layout().matrix, 1 / settings_.thickness),
                       .mode = settings_.mode});
  return volumes_->back();
}

void PreparedVolume::addValues(const ColorRamp& ramp, const ScaleRule& rule, int component) {
  const ValueScale scale = scaleOnHost(*values_, rule, component);
  if (scale.isEmpty()) return;
  add({values_->version(), scale, component, 1},
      {ramp, ramp.map ? ramp.map->getNodeId() : 0, slopeFor(values_->layout(), ramp.map, settings_.mode)});
  if (hasLegend(ramp.map)) legends_.push_back({ramp, scale, values_->layout().description.valueUnit});
}

/// The opacity comes from the alpha component if there is one, and otherwise from the brightest component.
void PreparedVolume::addColors() {
  const Layout& layout = values_->layout();
  const SoCudaColorMap* const map = settings_.map;
  const std::uint64_t version = values_->version();
  const ValueScale scale = scaleOnHost(*values_, imageRuleOf(map, layout), 0, layout.components);
  if (scale.isEmpty()) return;
  const int colors = colorComponents(layout.components);
  const bool hasOpacity = layout.components > colors;
  const LevelsSource source =
      hasOpacity ? LevelsSource{version, ScaleRule{0, opaqueLevel(layout.type), false}.resolve(nullptr, 1), colors, 1}
                 : LevelsSource{version, scale, 0, colors};
  const float slope = slopeFor(layout, map, settings_.mode);
  add(source, {{map}, map ? map->getNodeId() : 0, hasOpacity && slope > 0 ? 1 : slope}).kind = RayVolume::Kind::COLORS;
  for (int index = 0; index < colors; ++index) use(parts_[1 + index], {version, scale, index, 1});
}

/// Rays find labelled samples as they would in a mask, and read each label's number from the array itself.
void PreparedVolume::addLabels() {
  labelColors_.update(*values_, settings_.map, ruleOf(settings_.map));
  RayVolume& volume = add({values_->version()}, {.isOfLabels = true});
  // The greatest or the mean of labels is no label.
  volume.mode = RayMode::COMPOSITE;
  volume.kind = RayVolume::Kind::LABELS;
  legends_ = labelColors_.legends("");
}

std::optional<Double3> PreparedVolume::placeSeen(Stream stream, Double3 origin, Double3 direction,
                                                 const std::function<bool(Double3)>& counts) const {
  const RayVolume& first = volumes_->front();
  direction = direction * (1 / lengthOf(direction));
  // From the point nearest to the volume's middle, floats are exact enough.
  origin = origin + direction * dot(first.last.as<double>() * 0.5 - origin, direction);
  Stretch inside{-INFINITY, INFINITY};
  inside.narrowToBox(origin.as<float>(), direction.as<float>(), first.last);
  if (!inside.exists() || !std::isfinite(inside.to - inside.from)) return std::nullopt;

  constexpr double stepsPerSample = 4;
  const auto count = static_cast<std::int64_t>(std::ceil((inside.to - inside.from) * stepsPerSample));
  const Double3 step = direction * ((inside.to - inside.from) / static_cast<double>(count));
  const Double3 start = origin + direction * inside.from + step * 0.5;
  const auto placeOf = [&](std::int64_t index) { return start + step * static_cast<double>(index); };
  // At each place, the level and the density are the greatest of any channel.
  std::vector<float> highest(count, -INFINITY);
  std::vector<float> densities(count);
  std::vector<float> levels(count);
  for (std::size_t part = 0; part < volumes_->size(); ++part) {
    readLevels(stream, (*volumes_)[part].levels, first.pages, start.as<float>(), step.as<float>(), count,
               levels.data());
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
