#include <Inventor/SbBox3d.h>
#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/nodes/SoBaseColor.h>
#include <Inventor/nodes/SoDrawStyle.h>
#include <Inventor/nodes/SoShapeHints.h>
#include <inventor_cuda/SoCudaPointCloud.h>
#include <inventor_cuda/SoCudaShape.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/views/DataViews.h>
#include <inventor_cuda/toolkit/views/Distribution.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace inventor_cuda::toolkit {
namespace {

bool hasPart(const DataFile& file, const char* name) {
  const auto* reader = dynamic_cast<const SoCudaFile*>(&file.node);
  if (!reader) return false;
  const SbString& chosen = reader->array.getValue();
  return file.is(Meaning::VECTORS) && (chosen == "" || chosen == "vertices") &&
         std::ranges::count(file.contents.arrayNames, name) > 0;
}

/// Another array of the same file, or null.
SoCudaFile* partOf(const DataFile& file, const char* name) {
  if (!hasPart(file, name)) return nullptr;
  auto* part = new SoCudaFile;
  const auto& reader = static_cast<const SoCudaFile&>(file.node);
  part->filename = reader.filename;
  part->decimalMark = reader.decimalMark.getValue();
  part->array = name;
  return part;
}

/// No mesh format says which way is up. Most have y; a model that stands on the plane z = 0 has z.
bool standsOnZ(const DataFile& file, SoShape& mesh) {
  SoGetBoundingBoxAction action{SbViewportRegion()};
  action.apply(&mesh);
  const SbBox3f box = action.getBoundingBox();
  if (!file.is(Meaning::VECTORS) || box.isEmpty()) return false;
  const SbVec3f size = box.getMax() - box.getMin();
  const auto startsAtZero = [&](int axis) { return std::abs(box.getMin()[axis]) < 0.02F * size[axis]; };
  return startsAtZero(2) && !startsAtZero(1) && size[2] > 0.25F * std::min(size[0], size[1]);
}

SbRotation orientationFor(const DataFile& file, SoShape& mesh) {
  return standsOnZ(file, mesh) ? viewWithZUp(0, 14.4F) : SbRotation::identity();
}

Framing addShape(const DataFile& file) {
  add<SoDrawStyle>(file.scene).pointSize = 2;
  // A known order with no promise of a closed surface makes Coin light both sides.
  add<SoShapeHints>(file.scene).vertexOrdering = SoShapeHints::COUNTERCLOCKWISE;
  auto& mesh = add<SoCudaShape>(file.scene, "mesh");
  mesh.vertices = &file.node;
  const SbRotation orientation = orientationFor(file, mesh);
  mesh.colors = partOf(file, "colors");
  if (!mesh.colors.getValue() && hasPart(file, "faceColors")) {
    mesh.colors = partOf(file, "faceColors");
    mesh.colorBinding = SoCudaShape::PER_FACE;
  }
  mesh.indices = partOf(file, "indices");
  mesh.normals = partOf(file, "normals");
  mesh.texCoords = partOf(file, "texCoords");
  if (mesh.indices.getValue()) mesh.shapeType = SoCudaShape::TRIANGLES;
  return {orientation};
}

/// The box of all but the outermost points. It is empty if they are in a plane.
SbBox3d coreOf(const Selection& points) {
  SbBox3d core;
  for (int axis = 0; axis < 3; ++axis) {
    const Distribution values(points, axis);
    if (!values.varies()) return {};
    core.getMin()[axis] = values.quantile(0.01);
    core.getMax()[axis] = values.quantile(0.99);
  }
  return core;
}

/// `values` colours the points, if the user has picked such an array.
Framing addCloud(const DataFile& file, const DataFile* values = nullptr) {
  // Fewer points need to be larger to close into surfaces.
  const double size = 600 / std::sqrt(static_cast<double>(file.layout.sampleCount()));
  add<SoDrawStyle>(file.scene, "style").pointSize =
      static_cast<float>(size < 0.4 ? 1 : std::clamp(std::round(size), 2.0, 6.0));
  add<SoBaseColor>(file.scene).rgb.setValue(0.95F, 0.95F, 0.95F);
  const Selection points(file.node);
  const SbBox3d core = file.layout.components > 2 ? coreOf(points) : SbBox3d();
  auto& cloud = add<SoCudaPointCloud>(file.scene, "cloud");
  cloud.vertices = &file.node;
  const SbVec3d sides = core.getSize();
  const World& world = file.layout.description.world;
  const bool isSurvey = !core.isEmpty() && (world.isMap() || world.axisUnits[0] == Unit::DEGREE ||
                                            sides[2] < 0.4 * std::min(sides[0], sides[1]));
  Framing framing{isSurvey ? viewWithZUp(30, 35) : orientationFor(file, cloud)};
  if (isSurvey) framing.focus = withoutStrays(points.vectors(), 0.01);
  SoCudaColorMap& map = file.colorMap;
  cloud.colors = values ? &values->node : map.hasDefaultValues() ? partOf(file, "colors") : nullptr;
  if (values) {
    cloud.colorMap = &map;
    if (values->layout.description.palette) return framing;
    if (const Distribution all{Selection(values->node)}; all.varies())
      adopt({{all.quantile(0.01), all.quantile(0.99)}}, map);
  } else {
    if (cloud.colors.getValue() || (!isSurvey && map.hasDefaultValues())) return framing;
    cloud.colorMap = &map;
    if (isSurvey) adopt({{core.getMin()[2], core.getMax()[2]}}, map);
  }
  if (map.map.isDefault() && map.colors.isDefault()) {
    // Light at both ends, since shading darkens and the background is dark.
    const std::array<SbColor, 4> ramp{
        {{0.3F, 0.5F, 0.95F}, {0.25F, 0.85F, 0.7F}, {0.98F, 0.9F, 0.35F}, {1, 0.5F, 0.3F}}};
    map.colors.setValues(0, ramp.size(), ramp.data());
  }
  file.offerLegend(values ? static_cast<SoCudaFile&>(values->node).array.getValue().getString() : "z");
  return framing;
}

}  // namespace

std::optional<Framing> addCloudInColorsOf(const DataFile& values) {
  const std::vector<std::string>& names = values.contents.arrayNames;
  const auto* reader = dynamic_cast<const SoCudaFile*>(&values.node);
  if (!reader || !isSignal(values.layout) || std::ranges::count(names, "vertices") == 0 ||
      std::ranges::count(names, "indices") > 0 || std::ranges::count(names, reader->array.getValue().getString()) == 0)
    return std::nullopt;
  auto& points = add<SoCudaFile>(values.scene, "points");
  points.copyFieldValues(reader);
  points.array = "vertices";
  const std::optional<Layout> layout = points.getLayout();
  if (!layout) throw ReportedFailure(points.getErrorMessage());
  return addCloud({values.scene, points, values.colorMap, *layout, values.contents, values.wishes, {}}, &values);
}

Framing addMeshView(const DataFile& file) {
  return hasPart(file, "indices") || file.isNamed("mesh") ? addShape(file) : addCloud(file);
}

}  // namespace inventor_cuda::toolkit
