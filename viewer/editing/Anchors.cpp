#include "editing/Anchors.h"

#include <Inventor/actions/SoSearchAction.h>
#include <Inventor/nodes/SoCoordinate3.h>
#include <Inventor/nodes/SoFaceSet.h>
#include <Inventor/nodes/SoTextureCoordinate2.h>
#include <inventor_cuda/SoCudaBaseShape.h>
#include <inventor_cuda/SoCudaHeightField.h>
#include <inventor_cuda/SoCudaTexture2.h>
#include <inventor_cuda/toolkit/rendering/SceneQueries.h>
#include <inventor_cuda/toolkit/views/Layouts.h>

#include <algorithm>
#include <span>

#include "Toolkit.h"
#include "editing/Arrays.h"

namespace viewer {
namespace {

/// Takes a quad's own coordinates, which are 0 0 and 1 1 at its first and third corner, to those of its corners.
template <class Field>
SbMatrix spanOf(const Field& corners) {
  const auto at = [&](int corner) { return SbVec2f(corners[corner].getValue()); };
  const SbVec2f across = at(1) - at(0);
  const SbVec2f up = at(3) - at(0);
  return {across[0], across[1], 0, 0, up[0], up[1], 0, 0, 0, 0, 1, 0, at(0)[0], at(0)[1], 0, 1};
}

/// Moves the anchor and the path from a texture to its quad. Returns false for a texture on anything else.
bool moveToQuad(Anchor& anchor, SoPath& path) {
  const SoTextureCoordinate2* places = nullptr;
  const SoCoordinate3* points = nullptr;
  for (; anchor.index < anchor.group->getNumChildren(); ++anchor.index) {
    SoNode* const next = anchor.group->getChild(anchor.index);
    if (const auto* found = dynamic_cast<SoTextureCoordinate2*>(next)) places = found;
    if (const auto* found = dynamic_cast<SoCoordinate3*>(next)) points = found;
    if (dynamic_cast<SoShape*>(next)) break;
  }
  const inventor_cuda::Layout image = anchor.layout.asImage();
  if (anchor.index == anchor.group->getNumChildren() || !places || !points || places->point.getNum() != 4 ||
      points->point.getNum() != 4 || isVolume(image) ||
      spanOf(places->point).det4() * spanOf(points->point).det4() == 0 ||
      std::ranges::any_of(std::span(points->point.getValues(0), 4), [](const SbVec3f& point) { return point[2] != 0; }))
    return false;
  path.pop();
  path.append(anchor.index++);
  // A texture flips the axes that run against the world's.
  SbMatrix toTexture = SbMatrix::identity();
  for (int axis = 0; axis < 2; ++axis) {
    toTexture[axis][axis] = (image.runsBackwards(axis) ? -1.0F : 1.0F) / static_cast<float>(image.dimensions[axis]);
    toTexture[3][axis] = toTexture[axis][axis] / 2 + (image.runsBackwards(axis) ? 1.0F : 0.0F);
  }
  anchor.toGroup = toWorldOf(image).inverse() * toTexture * spanOf(places->point).inverse() * spanOf(points->point);
  // A map is only moved, and rounding must not scale it: its origin is millions of samples away.
  const SbVec3f middle = (points->point[0] + points->point[2]) / 2;
  const SbVec3d place = placeIn(
      image, {static_cast<double>(image.dimensions[0] - 1) / 2, static_cast<double>(image.dimensions[1] - 1) / 2, 0});
  SbMatrix linear = anchor.toGroup;
  linear[3][0] = linear[3][1] = linear[3][2] = linear[2][0] = linear[2][1] = 0;
  linear[2][2] = 1;
  if (linear.equals(SbMatrix::identity(), 1e-4F)) anchor.toGroup.setTranslate(SbVec3f(SbVec3d(middle) - place));
  return true;
}

}  // namespace

std::vector<Anchor> anchorsUnder(SoNode& root) {
  // More arrays than this are of no use for measuring.
  constexpr int most = 32;
  std::vector<Anchor> anchors;
  for (const SoType type : {SoCudaTexture2::getClassTypeId(), SoCudaBaseShape::getClassTypeId()}) {
    SoSearchAction search;
    search.setType(type);
    search.setInterest(SoSearchAction::ALL);
    search.apply(&root);
    for (int index = 0; index < std::min(search.getPaths().getLength(), most); ++index) {
      SoPath& path = *search.getPaths()[index];
      SoNode* const shape = path.getTail();
      SoCudaNode* const array = firstInputOf(*shape);
      const std::optional<inventor_cuda::Layout> layout = array ? array->getLayout() : std::nullopt;
      auto* group = path.getLength() > 1 ? dynamic_cast<SoGroup*>(path.getNodeFromTail(1)) : nullptr;
      if (!layout || layout->sampleCount() == 0 || !group || toWorldOf(*layout).det3() == 0) continue;
      Anchor anchor{shape->getField("input") && !dynamic_cast<SoCudaHeightField*>(shape),
                    Ref(shape),
                    array,
                    *layout,
                    group,
                    path.getIndexFromTail(0) + 1};
      if (type == SoCudaTexture2::getClassTypeId() && !moveToQuad(anchor, path)) continue;
      anchor.toScene = anchor.toGroup * toWorldAt(path, {1, 1});
      anchors.push_back(std::move(anchor));
    }
  }
  std::ranges::stable_partition(anchors, &Anchor::isGrid);
  return anchors;
}

}  // namespace viewer
