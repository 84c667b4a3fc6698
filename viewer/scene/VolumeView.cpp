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
  const Distribution measured = values.above(values.quantile(0));
  if (measured.varies() &&
      measured.quantile(0.02) - values.quantile(0) > 0.25F * (measured.quantile(0.99) - measured.quantile(0.02)) &&
      values.quantile(0) < 0) {
    values = measured;
  }
  const float threshold = values.threshold();
  const Distribution foreground = values.above(threshold);
  const float background = values.quantile(values.shareUpTo(threshold) / 2);
  const float low = std::lerp(background, threshold, 0.75F);
  return SbVec2f(low, foreground.quantile(0.99));
}

void chooseLook(const DataFile& file, SoCudaVolume& volume) {
  SoCudaColorMap& map = file.colorMap;
  if (map.range.isDefault() && map.scale.isDefault()) {
    if (const std::optional<SbVec2f> range = foregroundOf(Distribution(file.node))) map.range = *range;
  }
  if (map.map.isDefault() && map.colors.isDefault()) {
    const std::array<SbColor, 4> warm{{{0.62F, 0.27F, 0.2F}, {0.93F, 0.62F, 0.45F}, {1, 0.88F, 0.72F}, {1, 1, 0.96F}}};
    map.colors.setValues(0, warm.size(), warm.data());
  }
  volume.colorMap = &map;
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

SbRotation addVolumeView(const DataFile& file) {
  const bool showsVolume = file.isNamed("volume") || (!file.isNamed("surface") && !file.isNamed("slice"));
  if (file.isNamed("surface")) {
    add<SoMaterial>(file.scene).diffuseColor.setValue(0.95F, 0.87F, 0.75F);
    auto& surface = add<SoCudaIsosurface>(file.scene, "surface");
    surface.input = &file.node;
    if (const std::optional<SbVec2f> range = foregroundOf(Distribution(file.node)))
      surface.level = std::lerp((*range)[0], (*range)[1], 0.2F);
  }
  if (file.isNamed("slice")) {
    auto& slice = add<SoCudaSlice>(file.scene, "slice");
    slice.input = &file.node;
    if (!showsVolume) slice.colorMap = &file.colorMap;
  }
  if (showsVolume) {
    auto& volume = add<SoCudaVolume>(file.scene, "volume");
    volume.input = &file.node;
    chooseLook(file, volume);
    file.offerLegend("Value");
  }
  // A head in a NIfTI file faces along y.
  return isFlat(file.layout) ? SbRotation::identity() : viewWithZUp(145, 15);
}

}  // namespace viewer
