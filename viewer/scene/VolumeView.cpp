#include <Inventor/errors/SoDebugError.h>
#include <Inventor/nodes/SoMaterial.h>
#include <inventor_cuda/SoCudaIsosurface.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/SoCudaVolume.h>

#include <algorithm>
#include <cmath>

#include "scene/DataViews.h"

namespace viewer {
namespace {

/// Most scans are much larger than what is in them. A coarse volume's samples reach too far to go by their middles.
std::vector<SbVec3f> placesAbove(float level, const Selection& samples) {
  std::vector<SbVec3f> places;
  for (std::int64_t sample = 0; samples.count() > 1 << 15 && sample < samples.count(); ++sample) {
    if (samples.valueOf(sample) > level) places.push_back(samples.placeOf(sample));
  }
  return withoutStrays(std::move(places), 0.002);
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

void warnIfConstant(const DataFile& file) {
  const std::optional<inventor_cuda::Statistics> all = file.node.getStatistics();
  if (all && (all->count == 0 || all->min == all->max))
    SoDebugError::postWarning("data", "its samples are all the same, so no shape stands out");
}

/// Beside a volume it has a map of its own.
void addSlice(const DataFile& file, bool hasOwnMap, const VolumeLook& look) {
  auto& slice = add<SoCudaSlice>(file.scene, "slice");
  slice.input = &file.node;
  if (file.layout.components > 1 && file.colorMap.hasDefaultValues()) return;
  auto* map = hasOwnMap ? new SoCudaColorMap : &file.colorMap;
  slice.colorMap = map;
  adopt(look, *map);
  file.offerLegend("Value");
}

SbRotation viewOfSlice(const DataFile& file) {
  const std::string name = file.settingOf("slice.axis", "Z");
  const int axis = name == "X" ? 0 : name == "Y" ? 1 : 2;
  return viewAlongAxis(worldAxisOf(file.layout, axis));
}

}  // namespace

SoCudaIsosurface& addSurface(SoGroup& scene, SoCudaNode& values, const VolumeLook& look) {
  add<SoMaterial>(scene).diffuseColor.setValue(0.95F, 0.87F, 0.75F);
  auto& surface = add<SoCudaIsosurface>(scene);
  surface.input = &values;
  if (look.range[0] < look.range[1]) surface.level = surfaceLevelOf(look);
  return surface;
}

Framing addVolumeView(const DataFile& file) {
  const Selection samples(file.node);
  const Distribution values(samples);
  const bool canChoose = file.layout.components == 1 && values.varies();
  const bool isDensityMap = file.layout.description.world.lengthUnit() == inventor_cuda::Unit::ANGSTROM;
  const VolumeLook look = canChoose ? compositeLook(samples, values, !isDensityMap) : VolumeLook{{0, 0}};
  if (!values.varies()) warnIfConstant(file);

  // A head in a NIfTI file faces along y.
  Framing framing{isFlat(file.layout) ? SbRotation::identity() : viewWithZUp(125, 15)};
  if (file.isNamed("surface")) addSurface(file.scene, file.node, look).setName("surface");
  const bool showsVolume = file.isNamed("volume") || (!file.isNamed("surface") && !file.isNamed("slice"));
  if (file.isNamed("slice")) addSlice(file, showsVolume, canChoose ? plainLook(values) : look);
  if (!showsVolume) {
    const bool isFaceOn = !file.isNamed("surface") && file.settingOf("slice.plane", "").empty();
    return isFaceOn ? Framing{viewOfSlice(file)} : framing;
  }

  auto& volume = add<SoCudaVolume>(file.scene, "volume");
  volume.input = &file.node;
  volume.colorMap = &file.colorMap;
  file.offerLegend("Value");
  if (!canChoose) return framing;
  if (const std::string mode = file.settingOf("volume.mode", "COMPOSITE"); mode != "COMPOSITE") {
    adopt(mode == "AVERAGE" ? averageLook(samples) : plainLook(values), file.colorMap);
    return framing;
  }
  if (file.colorMap.range.isDefault() && !look.showsLowValues && !file.isNamed("slice"))
    framing.focus = placesAbove(look.range[0], samples);
  if (adopt(look, file.colorMap) && thicknessFor(file.layout) > 0) volume.thickness = thicknessFor(file.layout);
  return framing;
}

}  // namespace viewer
