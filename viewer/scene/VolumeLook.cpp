#include "scene/VolumeLook.h"

#include <algorithm>
#include <cmath>

namespace viewer {
namespace {

/// A scanner pads with one value that lies far below all that it has measured.
Distribution withoutPadding(const Distribution& values) {
  const Distribution measured = values.above(values.quantile(0));
  if (!measured.varies() || values.quantile(0) >= 0 || values.shareUpTo(values.quantile(0)) > 0.5) return values;
  const float low = measured.quantile(0.02);
  return low - values.quantile(0) > 0.25F * (measured.quantile(0.99) - low) ? measured : values;
}

/// Whole numbers on a background of 0, which mostly equal their neighbours.
bool holdsLabels(const Selection& samples, const Distribution& values) {
  if (values.quantile(0) != 0) return false;
  const Distribution labels = values.above(0);
  if (labels.quantile(0) == labels.quantile(0.999) || labels.quantile(0) < labels.quantile(1) / 4096) return false;
  std::int64_t lead = 0;
  for (std::int64_t sample = 1; sample < samples.count(); ++sample) {
    const float value = samples.valueOf(sample);
    if (value != std::floor(value)) return false;
    if (value > 0 && samples.valueOf(sample - 1) > 0) lead += value == samples.valueOf(sample - 1) ? 1 : -3;
  }
  return lead > 0;
}

VolumeLook labelLook(const Distribution& values) {
  const float least = values.above(0).quantile(0);
  const float most = values.quantile(1);
  // Faint enough that the values which interpolation passes through at a rim do not hide the label's own colour.
  std::vector opacities(static_cast<std::size_t>(std::min(2 * most / least, 1000.0F)) + 1, 0.3F);
  opacities[0] = 0;
  return {{least / 2, most},
          {{0.3F, 0.5F, 1}, {0.2F, 0.85F, 0.7F}, {0.95F, 0.9F, 0.3F}, {1, 0.45F, 0.3F}, {0.9F, 0.5F, 0.95F}},
          opacities};
}

/// The reach of values that swing about 0 as far to either side, or else 0.
float swingOf(const Distribution& values) {
  const float reach = std::min(-values.quantile(0.002), values.quantile(0.998));
  const double below = values.shareUpTo(-reach / 4);
  const double above = 1 - values.shareUpTo(reach / 4);
  const bool isEven = reach > 0.6F * std::max(-values.quantile(0.002), values.quantile(0.998)) &&
                      std::max(below, above) < 1.5 * std::min(below, above);
  return isEven && std::abs(values.quantile(0.5)) < 0.02F * reach ? reach : 0;
}

/// From where the background ends to the top of what stands out from it.
SbVec2f foregroundOf(const Distribution& values) {
  const float threshold = values.threshold();
  const Distribution foreground = values.above(threshold);
  // In a mask the two classes lie far apart, and the smoothest surface is between them.
  const float low = std::lerp(threshold, foreground.quantile(0), 0.3F);
  return {std::lerp(low, values.quantile(values.shareUpTo(threshold) / 2), 0.15F), foreground.quantile(0.95)};
}

}  // namespace

VolumeLook compositeLook(const Selection& samples, const Distribution& values, bool mayBeSigned) {
  if (holdsLabels(samples, values)) return labelLook(values);
  if (const float swing = mayBeSigned ? swingOf(values) : 0; swing > 0) {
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

VolumeLook averageLook(const Selection& samples) {
  // The rows stand for rays in any direction.
  VolumeLook look{{INFINITY, -INFINITY}};
  for (std::int64_t first = 0; first < samples.count(); first += samples.rowLength()) {
    float sum = 0;
    float count = 0;
    for (std::int64_t sample = first; sample < first + samples.rowLength(); ++sample) {
      if (!std::isfinite(samples.valueOf(sample))) continue;
      sum += samples.valueOf(sample);
      ++count;
    }
    look.range = {std::fmin(look.range[0], sum / count), std::fmax(look.range[1], sum / count)};
  }
  return look;
}

float surfaceLevelOf(const VolumeLook& look) {
  return std::lerp(look.range[0], look.range[1], look.showsLowValues ? 0.75F : 0.1F);
}

bool adopt(const VolumeLook& look, SoCudaColorMap& map) {
  if (map.range.isDefault() && map.scale.isDefault() && look.range[0] < look.range[1]) map.range = look.range;
  if (map.map.isDefault() && map.colors.isDefault() && !look.colors.empty())
    map.colors.setValues(0, static_cast<int>(look.colors.size()), look.colors.data());
  if (!map.opacity.isDefault() || map.range.isDefault() || look.opacities.empty()) return false;
  map.opacity.setValues(0, static_cast<int>(look.opacities.size()), look.opacities.data());
  return true;
}

float thicknessFor(const inventor_cuda::Layout& layout) {
  const double coarseness = std::max(128 / static_cast<double>(std::ranges::max(layout.dimensions)), 1.0);
  return static_cast<float>(std::cbrt(std::abs(layout.signedSampleVolume())) / coarseness);
}

}  // namespace viewer
