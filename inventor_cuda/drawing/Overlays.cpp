#include "inventor_cuda/drawing/Overlays.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoLazyElement.h>
#include <Inventor/elements/SoModelMatrixElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>

#include "inventor_cuda/drawing/Roll.h"
#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {
namespace {

using namespace algorithms;
using Polygon = std::vector<Double3>;

bool liesIn(const Polygon& polygon, const Polygon& other) {
  Double3 normal{};
  for (std::size_t index = 2; index < other.size(); ++index)
    normal = normal + cross(other[index - 1] - other[0], other[index] - other[0]);
  // Fields are floats, and two files round the same place differently.
  const double tolerance = 1e-5 * std::sqrt(lengthOf(normal)) + 1e-6 * lengthOf(other[0]);
  return std::ranges::all_of(polygon, [&](Double3 corner) {
    return std::abs(dot(corner - other[0], normal)) <= tolerance * lengthOf(normal);
  });
}

}  // namespace

int overlayRank(SoGLRenderAction& action, const std::vector<Double3>& corners) {
  const Matrix toWorld = toMatrix(SoModelMatrixElement::get(action.getState()));
  Polygon polygon = corners;
  for (Double3& corner : polygon) corner = movedBy(toWorld, corner);
  static Roll<Polygon> roll;
  return static_cast<int>(
      std::ranges::count_if(roll.sign(action, polygon), [&](const Polygon& other) { return liesIn(polygon, other); }));
}

void drawAsOverlay(SoGLRenderAction& action, const std::vector<Double3>& corners, bool isTranslucent,
                   const std::function<void()>& draw) {
  SoState* state = action.getState();
  const int rank = overlayRank(action, corners);
  SoShapeStyleElement::setTransparentTexture(state, FALSE);
  SoShapeStyleElement::setTransparentMaterial(state, FALSE);
  if (!action.isRenderingTranspPaths()) draw();
  if (!isTranslucent && SoLazyElement::getTransparency(state, 0) == 0) return;
  SoShapeStyleElement::setTransparentMaterial(state, TRUE);
  // It blends whatever the type, and sorting by distance would not keep overlays in the scene's order.
  if (rank > 0 || SoShapeStyleElement::getTransparencyType(state) != SoGLRenderAction::SORTED_OBJECT_BLEND)
    SoShapeStyleElement::setTransparencyType(state, SoGLRenderAction::DELAYED_BLEND);
  draw();
}

}  // namespace inventor_cuda
