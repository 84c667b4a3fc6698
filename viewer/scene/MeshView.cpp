#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/nodes/SoBaseColor.h>
#include <Inventor/nodes/SoDrawStyle.h>
#include <Inventor/nodes/SoShapeHints.h>
#include <inventor_cuda/SoCudaPointCloud.h>
#include <inventor_cuda/SoCudaShape.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "scene/DataViews.h"
#include "scene/Distribution.h"

namespace viewer {
namespace {

bool hasPart(const DataFile& file, const char* name) {
  const SbString& chosen = file.node.array.getValue();
  return file.contents.format != "npz" && (chosen == "" || chosen == "vertices") &&
         std::ranges::count(file.contents.arrayNames, name) > 0;
}

/// Another array of the same file, or null.
SoCudaFile* partOf(const DataFile& file, const char* name) {
  if (!hasPart(file, name)) return nullptr;
  auto* part = new SoCudaFile;
  part->filename = file.node.filename;
  part->decimalMark = file.node.decimalMark.getValue();
  part->array = name;
  return part;
}

/// No mesh format says which way is up. Most have y; a model that stands on the plane z = 0 has z.
bool standsOnZ(const DataFile& file, SoShape& mesh) {
  SoGetBoundingBoxAction action{SbViewportRegion()};
  action.apply(&mesh);
  const SbBox3f box = action.getBoundingBox();
  if (file.contents.format != "PLY" || box.isEmpty()) return false;
  const SbVec3f size = box.getMax() - box.getMin();
  const auto startsAtZero = [&](int axis) { return std::abs(box.getMin()[axis]) < 0.02F * size[axis]; };
  return startsAtZero(2) && !startsAtZero(1) && size[2] > 0.25F * std::min(size[0], size[1]);
}

SbRotation orientationFor(const DataFile& file, SoShape& mesh) {
  return standsOnZ(file, mesh) ? viewWithZUp(0, 14.4F) : SbRotation::identity();
}

SbRotation addShape(const DataFile& file) {
  add<SoDrawStyle>(file.scene).pointSize = 2;
  // A known order with no promise of a closed surface makes Coin light both sides.
  add<SoShapeHints>(file.scene).vertexOrdering = SoShapeHints::COUNTERCLOCKWISE;
  auto& mesh = add<SoCudaShape>(file.scene, "mesh");
  mesh.vertices = &file.node;
  const SbRotation orientation = orientationFor(file, mesh);
  mesh.colors = partOf(file, "colors");
  mesh.indices = partOf(file, "indices");
  mesh.normals = partOf(file, "normals");
  mesh.texCoords = partOf(file, "texCoords");
  if (mesh.indices.getValue()) mesh.shapeType = SoCudaShape::TRIANGLES;
  return orientation;
}

/// The heights of a survey, which is much wider than it is high.
std::optional<SbVec2f> heightsOf(const DataFile& file) {
  if (file.layout.components < 3) return std::nullopt;
  std::array<SbVec2f, 3> spans{};
  for (int axis = 0; axis < 3; ++axis) {
    const Distribution values(file.node, axis);
    if (!values.varies()) return std::nullopt;
    spans[axis] = {values.quantile(0.01), values.quantile(0.99)};
  }
  const auto lengthOf = [&](int axis) { return spans[axis][1] - spans[axis][0]; };
  return lengthOf(2) < 0.4F * std::min(lengthOf(0), lengthOf(1)) ? std::optional(spans[2]) : std::nullopt;
}

SbRotation addCloud(const DataFile& file) {
  // Fewer points need to be larger to close into surfaces.
  const double size = 600 / std::sqrt(static_cast<double>(file.layout.sampleCount()));
  add<SoDrawStyle>(file.scene, "style").pointSize =
      static_cast<float>(size < 0.4 ? 1 : std::clamp(std::round(size), 2.0, 6.0));
  add<SoBaseColor>(file.scene).rgb.setValue(0.95F, 0.95F, 0.95F);
  auto& cloud = add<SoCudaPointCloud>(file.scene, "cloud");
  cloud.vertices = &file.node;
  const std::optional<SbVec2f> heights = heightsOf(file);
  const SbRotation orientation = heights ? viewWithZUp(30, 35) : orientationFor(file, cloud);
  cloud.colors = partOf(file, "colors");
  SoCudaColorMap& map = file.colorMap;
  if (cloud.colors.getValue() || (!heights && map.hasDefaultValues())) return orientation;

  cloud.colorMap = &map;
  if (heights && map.range.isDefault() && map.scale.isDefault()) map.range = *heights;
  if (map.map.isDefault() && map.colors.isDefault()) {
    // Light at both ends, since shading darkens and the background is dark.
    const std::array<SbColor, 4> ramp{
        {{0.3F, 0.5F, 0.95F}, {0.25F, 0.85F, 0.7F}, {0.98F, 0.9F, 0.35F}, {1, 0.5F, 0.3F}}};
    map.colors.setValues(0, ramp.size(), ramp.data());
  }
  file.offerLegend("z");
  return orientation;
}

}  // namespace

SbRotation addMeshView(const DataFile& file) {
  return hasPart(file, "indices") || file.isNamed("mesh") ? addShape(file) : addCloud(file);
}

}  // namespace viewer
