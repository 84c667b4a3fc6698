#include <Inventor/errors/SoDebugError.h>
#include <Inventor/fields/SoSFPlane.h>
#include <Inventor/nodes/SoMaterial.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/SoCudaIsosurface.h>
#include <inventor_cuda/SoCudaSlice.h>
#include <inventor_cuda/SoCudaVolume.h>
#include <inventor_cuda/toolkit/views/DataViews.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace inventor_cuda::toolkit {
namespace {

/// Most scans are much larger than their subject. A coarse volume gives no points: its samples are too large to be
/// framed by their centres.
std::vector<SbVec3d> placesAbove(double level, const Selection& samples) {
  std::vector<SbVec3d> places;
  for (std::int64_t sample = 0; samples.count() > 1 << 15 && sample < samples.count(); ++sample) {
    const auto isAbove = [&](int component) { return samples.valueOf(sample, component) > level; };
    if (std::ranges::any_of(std::views::iota(0, samples.components()), isAbove))
      places.push_back(samples.placeOf(sample));
  }
  return withoutStrays(std::move(places), 0.002);
}

bool isFlat(const Layout& layout) {
  return extentAlong(layout, 2) < 0.25 * std::min(extentAlong(layout, 0), extentAlong(layout, 1));
}

void warnIfConstant(const DataFile& file) {
  const std::optional<Statistics> all = Overview(file.node).node().getStatistics();
  if (all && (all->count == 0 || all->min == all->max))
    SoDebugError::postWarning("data", "its samples are all the same, so no shape stands out");
}

int axisOfSlice(const DataFile& file) {
  const std::string name = file.settingOf("slice.axis", "Z");
  return name == "X" ? 0 : name == "Y" ? 1 : 2;
}

/// Beside a volume, the slice has its own colour map.
void addSlice(const DataFile& file, bool hasOwnMap, const Distribution& values) {
  auto& slice = add<SoCudaSlice>(file.scene, "slice");
  slice.input = &file.node;
  if (!file.channels.empty()) {
    // A connected field counts as set, so the default must be given explicitly.
    slice.index = static_cast<int>(file.layout.dimensions[axisOfSlice(file)] / 2);
    return showChannels(file, slice,
                        {"axis", "interpolation", file.settingOf("slice.plane", "").empty() ? "index" : "plane"});
  }
  if (file.showsChannels()) showChannels(file, slice, {});
  if (file.layout.components > 1 && file.colorMap.hasDefaultValues()) return;
  auto* map = hasOwnMap && !file.showsLabels() ? new SoCudaColorMap : &file.colorMap;
  slice.colorMap = map;
  if (file.showsLabels() || file.layout.components > 1) return;
  adopt(windowLook(file.layout.description), *map);
  if (values.varies()) adopt(plainLook(values), *map);
  file.offerLegend("Value");
}

Framing framingOfSlice(const DataFile& file) {
  SoSFPlane plane;
  if (setExactly(plane, file.settingOf("slice.plane", "")) && plane.getValue().getNormal().length() > 0)
    return {.orientation = viewOfPlane(plane.getValue().getNormal()), .isOrthographic = true};
  const auto sideOf = [&](int further) {
    const int axis = (axisOfSlice(file) + further) % 3;
    const Matrix& m = file.layout.matrix;
    return SbVec3f(SbVec3d(m[0][axis], m[1][axis], m[2][axis]) / file.layout.spacing(axis));
  };
  const SbVec3f normal = sideOf(1).cross(sideOf(2));
  if (!(normal.length() > 0)) return {};
  // The box around an oblique slice is much larger than the slice.
  std::vector<SbVec3d> corners;
  for (int corner = 0; corner < 4; ++corner) {
    std::array<double, 3> index{};
    for (int further = 0; further < 3; ++further) {
      const int axis = (axisOfSlice(file) + further) % 3;
      index[axis] =
          (further == 0 ? 0.5 : corner >> (further - 1) & 1) * static_cast<double>(file.layout.dimensions[axis]) - 0.5;
    }
    corners.push_back(placeIn(file.layout, index));
  }
  return {.orientation = viewOfPlane(normal, {sideOf(1), sideOf(2)}), .focus = corners, .isOrthographic = true};
}

/// The darkest eighth of the range is clear.
VolumeLook lookOfColors(const Selection& samples, const Layout& layout) {
  const double top = layout.type == ElementType::UINT8 ? 255 : layout.type == ElementType::UINT16 ? 65535 : 1;
  return {
      ownRangeOfColors(samples, layout).value_or(Range{0, top}), {}, {0, 0, 0.4F, 0.7F, 0.9F, 0.9F, 0.9F, 0.9F, 0.9F}};
}

/// A density's negative values are only noise.
bool mayBeSigned(const DataFile& file) { return file.layout.description.world.lengthUnit() != Unit::ANGSTROM; }

bool isOfLabels(const DataFile& file) { return file.showsLabels() || file.is(Meaning::LABELS); }

/// Returns what should fill the picture.
std::vector<SbVec3d> addVolume(const DataFile& file, const Selection& samples, const Distribution& values) {
  auto& volume = add<SoCudaVolume>(file.scene, "volume");
  volume.input = &file.node;
  SoCudaColorMap& map = file.colorMap;
  std::vector<SbVec3d> focusOfColors;
  if (file.showsChannels()) {
    // Microscopy software shows channels as a maximum projection.
    volume.mode = SoCudaVolume::MAXIMUM;
    // A connected field counts as set, so the default must be given explicitly.
    volume.thickness = thicknessFor(file.layout);
    showChannels(file, volume, {"mode", "lighting", "thickness"});
  } else if (file.layout.components == 3 && map.hasDefaultValues()) {
    const VolumeLook look = lookOfColors(samples, file.layout);
    adopt(look, map);
    focusOfColors = placesAbove(std::lerp(look.range[0], look.range[1], 1.0 / 8), samples);
  }
  const bool isPlain = file.layout.components == 1 && !file.showsChannels();
  if (isPlain || !map.hasDefaultValues()) volume.colorMap = &map;
  if (!isPlain) return focusOfColors;
  if (isOfLabels(file)) return placesAbove(0, samples);
  file.offerLegend("Value");
  if (!values.varies()) return {};
  if (const std::string mode = file.settingOf("volume.mode", "COMPOSITE"); mode != "COMPOSITE") {
    if (mode != "AVERAGE") adopt(windowLook(file.layout.description), map);
    adopt(mode == "AVERAGE" ? averageLook(samples) : plainLook(values), map);
    return {};
  }
  const VolumeLook look = compositeLook(values, mayBeSigned(file));
  const bool showsOnlyHighValues = map.range.isDefault() && !look.showsLowValues;
  const std::optional<Range>& window = file.layout.description.window;
  if (adopt(window && showsOnlyHighValues ? withRange(look, *window) : look, map) && thicknessFor(file.layout) > 0)
    volume.thickness = thicknessFor(file.layout);
  return showsOnlyHighValues ? placesAbove(look.range[0], samples) : std::vector<SbVec3d>();
}

}  // namespace

SoCudaIsosurface& addSurface(SoGroup& scene, SoCudaNode& values) {
  add<SoMaterial>(scene).diffuseColor.setValue(0.95F, 0.87F, 0.75F);
  auto& surface = add<SoCudaIsosurface>(scene);
  surface.input = &values;
  return surface;
}

Framing addVolumeView(const DataFile& file) {
  // A surface is saved and measured, so its level must not depend on the budget.
  const Selection samples(file.node, file.isNamed("surface") ? Selection::UNAVERAGED : Selection::QUICK);
  const Distribution values(samples);
  if (!values.varies() && !file.showsChannels()) warnIfConstant(file);

  // A head in a NIfTI file faces along y.
  Framing framing{isFlat(file.layout) ? SbRotation::identity() : viewWithZUp(125, 15)};
  if (file.isNamed("surface")) {
    SoCudaIsosurface& surface = addSurface(file.scene, file.node);
    surface.setName("surface");
    if (isOfLabels(file)) surface.colorMap = &file.colorMap;
    if (!isOfLabels(file) && values.varies()) surface.level.setExact({surfaceLevelOf(values, mayBeSigned(file))});
  }
  const bool showsVolume = file.isNamed("volume") || (!file.isNamed("surface") && !file.isNamed("slice"));
  if (file.isNamed("slice")) addSlice(file, showsVolume, values);
  if (!showsVolume) return file.isNamed("surface") ? framing : framingOfSlice(file);
  std::vector<SbVec3d> focus = addVolume(file, samples, values);
  if (!file.isNamed("slice")) framing.focus = std::move(focus);
  return framing;
}

}  // namespace inventor_cuda::toolkit
