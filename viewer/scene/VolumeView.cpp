#include <Inventor/nodes/SoMaterial.h>
#include <inventor_cuda/SoCudaIsosurface.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/SoCudaVolume.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "scene/DataViews.h"
#include "scene/Distribution.h"

namespace viewer {
namespace {

/// From where the background ends to the top of what stands out from it.
std::optional<SbVec2f> foregroundOf(Distribution values) {
  if (!values.varies()) return std::nullopt;
  // A scanner pads with one value that lies far below all that it has measured.
  if (const Distribution measured = values.above(values.quantile(0)); measured.varies() && values.quantile(0) < 0) {
    const float low = measured.quantile(0.02);
    if (low - values.quantile(0) > 0.25F * (measured.quantile(0.99) - low)) values = measured;
  }
  const float threshold = values.threshold();
  const Distribution foreground = values.above(threshold);
  // In a mask the two classes lie far apart, and the smoothest surface is midway.
  const float low = std::lerp(threshold, foreground.quantile(0), 0.3F);
  return SbVec2f(0.85F * low + 0.15F * values.quantile(values.shareUpTo(threshold) / 2), foreground.quantile(0.95));
}

/// Fills in what the user has not set.
void chooseLook(const DataFile& file, SoCudaVolume& volume, const std::optional<SbVec2f>& foreground) {
  SoCudaColorMap& map = file.colorMap;
  if (foreground && map.range.isDefault() && map.scale.isDefault()) map.range = *foreground;
  if (map.map.isDefault() && map.colors.isDefault()) {
    const std::array<SbColor, 4> warm{{{0.8F, 0.4F, 0.3F}, {0.98F, 0.72F, 0.55F}, {1, 0.9F, 0.76F}, {1, 1, 0.96F}}};
    map.colors.setValues(0, warm.size(), warm.data());
  }
  if (map.opacity.isDefault() && !map.range.isDefault()) {
    constexpr std::array opacities{0.0F, 0.45F, 0.75F, 0.9F};
    map.opacity.setValues(0, opacities.size(), opacities.data());
    // The surfaces of a coarse volume are to be as sharp as those of a fine one.
    const double coarseness = std::max(128 / static_cast<double>(std::ranges::max(file.layout.dimensions)), 1.0);
    volume.thickness = static_cast<float>(std::cbrt(std::abs(file.layout.signedSampleVolume())) / coarseness);
  }
  volume.colorMap = &map;
}

/// Most scans are much larger than what is in them. A coarse volume's samples reach too far to go by their middles.
std::vector<SbVec3f> placesAbove(float level, const Selection& samples) {
  std::vector<SbVec3f> places;
  for (std::int64_t sample = 0; samples.count() > 1 << 15 && sample < samples.count(); ++sample) {
    if (samples.valueOf(sample) > level) places.push_back(samples.placeOf(sample));
  }
  return places;
}

bool isFlat(const inventor_cuda::Layout& layout) {
  const inventor_cuda::Matrix& m = layout.matrix;
  const auto extentAlong = [&](int row) {
    double extent = 0;
    for (int axis = 0; axis < 3; ++axis)
      extent += std::abs(m[row][axis]) * static_cast<double>(layout.dimensions[axis]);
    return extent;
  };
  return extentAlong(2) < 0.25 * std::min(extentAlong(0), extentAlong(1));
}

}  // namespace

Framing addVolumeView(const DataFile& file) {
  const bool showsVolume = file.isNamed("volume") || (!file.isNamed("surface") && !file.isNamed("slice"));
  const Selection samples(file.node);
  const std::optional<SbVec2f> foreground = foregroundOf(Distribution(samples));
  // A head in a NIfTI file faces along y.
  Framing framing{isFlat(file.layout) ? SbRotation::identity() : viewWithZUp(125, 15)};
  if (foreground && file.wishes.names.empty()) framing.focus = placesAbove((*foreground)[0], samples);
  if (file.isNamed("surface")) {
    add<SoMaterial>(file.scene).diffuseColor.setValue(0.95F, 0.87F, 0.75F);
    auto& surface = add<SoCudaIsosurface>(file.scene, "surface");
    surface.input = &file.node;
    if (foreground) surface.level = std::lerp((*foreground)[0], (*foreground)[1], 0.2F);
  }
  if (file.isNamed("slice")) {
    auto& slice = add<SoCudaSlice>(file.scene, "slice");
    slice.input = &file.node;
    if (!showsVolume) slice.colorMap = &file.colorMap;
  }
  if (showsVolume) {
    auto& volume = add<SoCudaVolume>(file.scene, "volume");
    volume.input = &file.node;
    chooseLook(file, volume, foreground);
    file.offerLegend("Value");
  }
  return framing;
}

}  // namespace viewer
