#include <Inventor/SbDPMatrix.h>
#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/actions/SoSearchAction.h>
#include <inventor_cuda/SoCudaMeshShape.h>
#include <inventor_cuda/SoCudaNode.h>
#include <inventor_cuda/SoCudaVolume.h>
#include <inventor_cuda/toolkit/rendering/Cameras.h>
#include <inventor_cuda/toolkit/rendering/Placement.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/views/Distribution.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace inventor_cuda::toolkit {
namespace {

SbVec3f metersPerDegreeAt(double latitude) {
  constexpr double alongMeridian = 111195;
  const double across = std::max(std::cos(latitude * std::numbers::pi / 180), 0.01);
  return SbVec3f(SbVec3d(alongMeridian * across, alongMeridian, 1));
}

/// The scale for each world axis of an array. `box` bounds the part that is drawn.
SbVec3f scaleFor(const Layout& layout, const SbBox3f& box) {
  const std::array<Unit, 3>& units = layout.description.world.axisUnits;
  // An ESRI grid does not say that it is in degrees, but no ground is ten times as high as it is wide.
  const SbVec3f sides = box.getSize();
  const bool looksLikeDegrees = layout.description.world.isMap() && units[0] == Unit::NONE &&
                                std::abs(box.getCenter()[0]) <= 360 && std::abs(box.getCenter()[1]) <= 90 &&
                                sides[2] > 10 * std::max(sides[0], sides[1]);
  if (units[0] == Unit::DEGREE || looksLikeDegrees) return metersPerDegreeAt(box.getCenter()[1]);
  SbVec3f scale(1, 1, 1);
  const auto time = static_cast<int>(std::ranges::find(units, Unit::SECOND) - units.begin());
  if (time == 3 || layout.description.isSpectrum) return scale;
  scale[time] =
      static_cast<float>(0.7 * std::max(extentAlong(layout, (time + 1) % 3), extentAlong(layout, (time + 2) % 3)) /
                         extentAlong(layout, time));
  return scale;
}

bool isRigid(const SbMatrix& matrix) {
  return std::ranges::all_of(std::array{0, 1, 2},
                             [&](int row) { return std::abs(SbVec3f(matrix[row]).length() - 1) < 1e-3F; });
}

/// The scale comes from the first InventorCuda shape, unless the scene already scales that shape.
SbMatrix scalingOf(SoNode& scene, const SbVec2s& size) {
  Ref<SoPath> path = findFirst(scene, SoCudaVolume::getClassTypeId());
  if (!path) path = findFirst(scene, SoCudaMeshShape::getClassTypeId());
  if (!path) return SbMatrix::identity();
  SoNode& shape = *tailOf(*path);
  const auto* field = dynamic_cast<SoSFNode*>(shape.getField(shape.getField("input") ? "input" : "vertices"));
  auto* array = field ? dynamic_cast<SoCudaNode*>(field->getValue()) : nullptr;
  // If a height field's `height` is set, its values have no unit to which its sides could be scaled.
  const SoField* height = shape.getField("height");
  const SbMatrix toWorld = toWorldAt(*path, size);
  if (!array || (height && !height->isDefault()) || !isRigid(toWorld)) return SbMatrix::identity();
  const SbBox3f box = worldBoundsOf(shape, size).project();
  const std::optional<Layout> layout = box.isEmpty() ? std::nullopt : array->getLayout();
  const SbVec3f scale = layout ? scaleFor(*layout, box) : SbVec3f(1, 1, 1);
  if (scale == SbVec3f(1, 1, 1) || !std::isnormal(scale[0] * scale[1] * scale[2])) return SbMatrix::identity();
  SbMatrix scaling;
  scaling.setScale(scale);
  return toWorld.inverse() * scaling * toWorld;
}

}  // namespace

std::vector<SbVec3d> focusWithoutStrays(SoNode& scene, const SbVec2s& size) {
  SoSearchAction search;
  search.setType(SoShape::getClassTypeId());
  search.setInterest(SoSearchAction::ALL);
  search.apply(&scene);
  // A scene of many shapes is no survey, and studying each would take long.
  constexpr int mostShapes = 16;
  if (search.getPaths().getLength() > mostShapes) return {};
  std::vector<SbVec3d> focus;
  bool hasStrays = false;
  for (int index = 0; index < search.getPaths().getLength(); ++index) {
    SoPath& path = *search.getPaths()[index];
    SoGetBoundingBoxAction bounds{SbViewportRegion(size)};
    bounds.apply(&path);
    if (bounds.getBoundingBox().isEmpty()) continue;
    const auto* field = dynamic_cast<SoSFNode*>(tailOf(path)->getField("vertices"));
    auto* vertices = field ? dynamic_cast<SoCudaNode*>(field->getValue()) : nullptr;
    std::vector<SbVec3d> points =
        vertices ? withoutStrays(Selection(*vertices).vectors(), 0.01) : std::vector<SbVec3d>();
    const SbDPMatrix toWorld(toWorldAt(path, size));
    SbBox3f kept;
    for (SbVec3d& point : points) {
      toWorld.multVecMatrix(SbVec3d(point), point);
      kept.extendBy(SbVec3f(point));
    }
    if (!kept.isEmpty() && bounds.getBoundingBox().getSize().length() > 4 * kept.getSize().length()) {
      hasStrays = true;
      focus.insert(focus.end(), points.begin(), points.end());
    } else {
      for (const SbVec3f& corner : cornersOf(bounds.getXfBoundingBox())) focus.emplace_back(corner);
    }
  }
  return hasStrays ? focus : std::vector<SbVec3d>();
}

SbMatrix placementOf(SoNode& scene, const Framing& framing, const SbVec2s& size) {
  SbBox3f box;
  for (const SbVec3d& point : framing.focus) box.extendBy(SbVec3f(point));
  if (box.isEmpty()) box = worldBoundsOf(scene, size).project();
  if (box.isEmpty()) return SbMatrix::identity();
  SbMatrix placement = scalingOf(scene, size);
  if (framing.world.axisUnits[0] == Unit::DEGREE) placement.setScale(metersPerDegreeAt(box.getCenter()[1]));
  box.transform(placement);
  const bool isFar = box.getSize().length() > 0 && box.getCenter().length() > 20 * box.getSize().length();
  if (!isFar || !std::isfinite(box.getCenter().length())) return placement;
  SbMatrix shift;
  shift.setTranslate(-box.getCenter());
  return placement * shift;
}

}  // namespace inventor_cuda::toolkit
