#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/nodes/SoDrawStyle.h>
#include <Inventor/nodes/SoShapeHints.h>
#include <inventor_cuda/SoCudaShape.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "scene/DataViews.h"

namespace viewer {
namespace {

/// Another array of the same file, or null.
SoCudaFile* partOf(const DataFile& file, const char* name) {
  const SbString& chosen = file.node.array.getValue();
  if ((chosen != "" && chosen != "vertices") || std::ranges::count(file.contents.arrayNames, name) == 0) return nullptr;
  auto* part = new SoCudaFile;
  part->filename = file.node.filename;
  part->decimalMark = file.node.decimalMark.getValue();
  part->array = name;
  return part;
}

/// No mesh format says which way is up. Most have y; a model that stands on the plane z = 0 has z.
bool standsOnZ(SoCudaShape& mesh) {
  SoGetBoundingBoxAction action{SbViewportRegion()};
  action.apply(&mesh);
  const SbBox3f box = action.getBoundingBox();
  if (box.isEmpty()) return false;
  const SbVec3f size = box.getMax() - box.getMin();
  const auto startsAtZero = [&](int axis) { return std::abs(box.getMin()[axis]) < 0.02F * size[axis]; };
  return startsAtZero(2) && !startsAtZero(1) && size[2] > 0.25F * std::min(size[0], size[1]);
}

}  // namespace

SbRotation addMeshView(const DataFile& file) {
  add<SoDrawStyle>(file.scene).pointSize = 2;
  // A known order with no promise of a closed surface makes Coin light both sides.
  add<SoShapeHints>(file.scene).vertexOrdering = SoShapeHints::COUNTERCLOCKWISE;
  auto& mesh = add<SoCudaShape>(file.scene);
  mesh.setName("mesh");
  mesh.vertices = &file.node;
  const bool isUpright = file.contents.format != "PLY" || !standsOnZ(mesh);
  if (!file.contents.arrayNames.empty() && file.contents.format != "npz") {
    mesh.colors = partOf(file, "colors");
    mesh.indices = partOf(file, "indices");
    mesh.normals = partOf(file, "normals");
    mesh.texCoords = partOf(file, "texCoords");
  }
  if (mesh.indices.getValue()) mesh.shapeType = SoCudaShape::TRIANGLES;
  return isUpright ? SbRotation::identity() : SbRotation({1, 0, 0}, 0.42F * std::numbers::pi_v<float>);
}

}  // namespace viewer
