#include <inventor_cuda/toolkit/views/Layouts.h>
#include <inventor_cuda/toolkit/views/VolumeLook.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace inventor_cuda::toolkit {
namespace {

/// A scanner pads with one value that lies far below all that it has measured.
Distribution withoutPadding(const Distribution& values) {
  const Distribution measured = values.above(values.quantile(0));
  if (!measured.varies() || values.quantile(0) >= 0 || values.shareUpTo(values.quantile(0)) > 0.5) return values;
  const double low = measured.quantile(0.02);
  return low - values.quantile(0) > 0.25 * (measured.quantile(0.99) - low) ? measured : values;
}

/// The amplitude of values that are symmetric about 0. For other values it is 0.
double swingOf(const Distribution& values) {
  const double reach = std::min(-values.quantile(0.002), values.quantile(0.998));
  const double below = values.shareUpTo(-reach / 4);
  const double above = 1 - values.shareUpTo(reach / 4);
  const bool isEven = reach > 0.6 * std::max(-values.quantile(0.002), values.quantile(0.998)) &&
                      std::max(below, above) < 1.5 * std::min(below, above);
  return isEven && std::abs(values.quantile(0.5)) < 0.02 * reach ? reach : 0;
}

/// From where the background ends to the top of what stands out from it.
Range foregroundOf(const Distribution& values) {
  const double threshold = values.threshold();
  const Distribution foreground = values.above(threshold);
  // In a mask the two classes lie far apart, and the smoothest surface is between them.
  const double low = std::lerp(threshold, foreground.quantile(0), 0.3);
  return {std::lerp(low, values.quantile(values.shareUpTo(threshold) / 2), 0.15), foreground.quantile(0.95)};
}

/// How samples differ from those before them in their rows.
struct Changes {
  void add(double before, double value) {
    if (value > 0 && before > 0) ++(value == before ? inside : borders);
    if (value != before) ++(std::abs(value - before) == 1 ? steps : jumps);
  }

  std::int64_t inside = 0;
  std::int64_t borders = 0;
  std::int64_t steps = 0;
  std::int64_t jumps = 0;
};

bool liesInPatches(const Selection& rows, const Layout& layout) {
  std::set<double> labels;
  Changes changes;
  for (std::int64_t sample = 0; sample < rows.count(); ++sample) {
    const double value = rows.valueOf(sample);
    if (value < 0 || value > UINT32_MAX || value != std::floor(value)) return false;
    const bool isFirst = sample % rows.rowLength() == 0;
    if (isFirst || value != rows.valueOf(sample - 1)) labels.insert(value);
    if (!isFirst) changes.add(rows.valueOf(sample - 1), value);
  }
  const bool mayBeLabels = labels.size() > 2 && (labels.contains(0) || (isVolume(layout) && isInteger(layout.type)));
  // A smooth field in coarse steps has patches too, but goes from each value only to the next.
  const bool isStepped = 10 * changes.jumps <= changes.steps && (labels.size() > 4 || changes.steps == 0);
  return mayBeLabels && !isStepped && changes.inside > (isVolume(layout) ? 3 : 6) * changes.borders;
}

}  // namespace

VolumeLook compositeLook(const Distribution& values, bool mayBeSigned) {
  if (const double swing = mayBeSigned ? swingOf(values) : 0; swing > 0) {
    return {{-swing, swing},
            {{0.15F, 0.35F, 0.95F}, {0.45F, 0.7F, 1}, {1, 1, 1}, {1, 0.6F, 0.4F}, {0.95F, 0.2F, 0.15F}},
            {0.8F, 0.3F, 0, 0, 0, 0.3F, 0.8F},
            true};
  }
  return {foregroundOf(withoutPadding(values)),
          {{0.8F, 0.4F, 0.3F}, {0.98F, 0.72F, 0.55F}, {1, 0.9F, 0.76F}, {1, 1, 0.96F}},
          {0, 0.45F, 0.75F, 0.9F}};
}

VolumeLook plainLook(const Distribution& values) {
  const Distribution measured = withoutPadding(values);
  return {{measured.quantile(0.001), measured.quantile(0.9999)}};
}

VolumeLook windowLook(const Description& said) {
  VolumeLook look{said.window.value_or(Range{})};
  if (said.isNegative) look.colors = {{1, 1, 1}, {0, 0, 0}};
  return look;
}

VolumeLook withRange(const VolumeLook& look, const Range& range) {
  constexpr int steps = 16;
  const double clear = std::clamp((look.range[0] - range[0]) / (range[1] - range[0]), 0.0, 0.75);
  VolumeLook moved{range, look.colors};
  for (int step = 0; step <= steps; ++step) {
    const double place =
        std::max((1.0 * step / steps - clear) / (1 - clear), 0.0) * static_cast<double>(look.opacities.size() - 1);
    const auto below = std::min(static_cast<std::size_t>(place), look.opacities.size() - 2);
    moved.opacities.push_back(std::lerp(look.opacities[below], look.opacities[below + 1],
                                        static_cast<float>(place - static_cast<double>(below))));
  }
  return moved;
}

VolumeLook averageLook(const Selection& samples) {
  // The rows stand for rays in any direction.
  VolumeLook look{{HUGE_VAL, -HUGE_VAL}};
  for (std::int64_t first = 0; first < samples.count(); first += samples.rowLength()) {
    double sum = 0;
    double count = 0;
    for (std::int64_t sample = first; sample < first + samples.rowLength(); ++sample) {
      if (!std::isfinite(samples.valueOf(sample))) continue;
      sum += samples.valueOf(sample);
      ++count;
    }
    look.range = {std::fmin(look.range[0], sum / count), std::fmax(look.range[1], sum / count)};
  }
  return look;
}

double surfaceLevelOf(const Distribution& values, bool mayBeSigned) {
  if (!values.above(values.quantile(0)).varies()) return std::midpoint(values.quantile(0), values.quantile(1));
  const VolumeLook look = compositeLook(values, mayBeSigned);
  return std::lerp(look.range[0], look.range[1], look.showsLowValues ? 0.75 : 0.1);
}

Range imageRangeOf(const Distribution& values, const Layout& layout) {
  // Bright objects fill a smaller share of a volume than of an image.
  return values.rangeWithoutOutliers(isVolume(layout) ? 0.0001 : 0.001);
}

std::optional<Range> ownRangeOfColors(const Selection& samples, const Layout& layout) {
  Range range{0, 0};
  for (int component = 0; component < (layout.components < 3 ? 1 : 3); ++component) {
    const Distribution values(samples, component);
    if (values.count() == 0) return std::nullopt;
    const Range own = imageRangeOf(values, layout);
    range = {std::min(range[0], own[0]), std::max(range[1], own[1])};
  }
  const bool suitsType =
      layout.type == ElementType::UINT8 || (layout.type == ElementType::UINT16 ? range[1] > 32767 : range[1] <= 1);
  return suitsType ? std::nullopt : std::optional(range);
}

bool looksLikeLabels(SoCudaNode& array) {
  const std::optional<Layout> layout = array.getLayout();
  if (!layout || layout->components > 1 || isComplex(layout->type)) return false;
  const Description& said = layout->description;
  if (said.meaning == Meaning::LABELS) return true;
  if (array.meaning.getValue() != SoCudaNode::AUTO || said.palette || said.window || !said.valueUnit.empty())
    return false;

  return liesInPatches(Selection(array, Selection::ROWS), *layout);
}

bool adopt(const VolumeLook& look, SoCudaColorMap& map) {
  if (map.range.isDefault() && map.scale.isDefault() && look.range[0] < look.range[1]) map.range.setExact(look.range);
  if (map.map.isDefault() && map.colors.isDefault() && !look.colors.empty())
    map.colors.setValues(0, static_cast<int>(look.colors.size()), look.colors.data());
  if (!map.opacity.isDefault() || map.range.isDefault() || look.opacities.empty()) return false;
  map.opacity.setValues(0, static_cast<int>(look.opacities.size()), look.opacities.data());
  return true;
}

float thicknessFor(const Layout& layout) {
  const double coarseness = std::max(128 / static_cast<double>(std::ranges::max(layout.dimensions)), 1.0);
  return static_cast<float>(std::cbrt(std::abs(layout.signedSampleVolume())) / coarseness);
}

}  // namespace inventor_cuda::toolkit
