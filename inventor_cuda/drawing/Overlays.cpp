#include "inventor_cuda/drawing/Overlays.h"

#include <Inventor/SoFullPath.h>
#include <Inventor/actions/SoAction.h>
#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoLazyElement.h>
#include <Inventor/elements/SoModelMatrixElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <Inventor/nodes/SoNode.h>

#include "inventor_cuda/core/CoinMatrix.h"

namespace inventor_cuda {

ScenePlace::ScenePlace(SoAction& action) : rootId(action.getCurPath()->getHead()->getNodeId()) {
  // An action's own path is a full one, which also counts the parts of node kits.
  const auto& path = static_cast<const SoFullPath&>(*action.getCurPath());
  for (int step = 1; step < path.getLength(); ++step) indices.push_back(path.getIndex(step));
}

namespace {

using namespace algorithms;
bool liesIn(const Overlay& overlay, const Overlay& other) {
  const Double3 normal = other.normal();
  // Fields are floats, and two files round the same place differently.
  const double tolerance = 1e-5 * std::sqrt(lengthOf(normal)) + 1e-6 * lengthOf(other.corners[0]);
  return std::ranges::all_of(overlay.corners, [&](Double3 corner) {
    return std::abs(dot(corner - other.corners[0], normal)) <= tolerance * lengthOf(normal);
  });
}

std::vector<Overlay> overlaysBeneath(SoGLRenderAction& action, Overlay overlay) {
  const Matrix toWorld = toMatrix(SoModelMatrixElement::get(action.getState()));
  for (Double3& corner : overlay.corners) corner = movedBy(toWorld, corner);
  overlay.hasSolidParts &= SoLazyElement::getTransparency(action.getState(), 0) == 0;
  static SceneLog<Overlay> log;
  return log.enter(action, overlay, [&](const Overlay& other) { return liesIn(overlay, other); });
}

}  // namespace

Double3 Overlay::normal() const {
  Double3 sum{};
  for (std::size_t index = 2; index < corners.size(); ++index)
    sum = sum + cross(corners[index - 1] - corners[0], corners[index] - corners[0]);
  return sum;
}

int rankOf(SoGLRenderAction& action, const Overlay& overlay) {
  return static_cast<int>(overlaysBeneath(action, overlay).size());
}

void drawAsOverlay(SoGLRenderAction& action, const Overlay& overlay, const std::function<void()>& draw) {
  SoState* state = action.getState();
  const std::vector<Overlay> beneath = overlaysBeneath(action, overlay);
  SoShapeStyleElement::setTransparentTexture(state, FALSE);
  SoShapeStyleElement::setTransparentMaterial(state, FALSE);
  // If drawing fails, `overlay` is destroyed with the rest of the shape's state, so it is read first.
  const bool isSolid = !overlay.hasTranslucentParts && SoLazyElement::getTransparency(state, 0) == 0;
  if (!action.isRenderingTranspPaths()) draw();
  if (isSolid) return;

  SoShapeStyleElement::setTransparentMaterial(state, TRUE);
  if (!beneath.empty() && beneath.front().hasSolidParts) {
    // This overlay is paint on an opaque shape, and so must be drawn before the volumes in front of that shape.
    SoShapeStyleElement::setTransparencyType(state, SoGLRenderAction::BLEND);
  } else if (!beneath.empty() ||
             SoShapeStyleElement::getTransparencyType(state) != SoGLRenderAction::SORTED_OBJECT_BLEND) {
    // An overlay blends with any transparency type, and sorting by distance would lose the scene's order.
    SoShapeStyleElement::setTransparencyType(state, SoGLRenderAction::DELAYED_BLEND);
  }
  draw();
}

}  // namespace inventor_cuda
