#include <Inventor/elements/SoGLCacheContextElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <Inventor/misc/SoContextHandler.h>
#include <Inventor/misc/SoState.h>
#include <Inventor/nodes/SoImage.h>
#include <Inventor/nodes/SoIndexedMarkerSet.h>
#include <Inventor/nodes/SoIndexedNurbsCurve.h>
#include <Inventor/nodes/SoIndexedNurbsSurface.h>
#include <Inventor/nodes/SoMarkerSet.h>
#include <Inventor/nodes/SoNurbsCurve.h>
#include <Inventor/nodes/SoNurbsSurface.h>
#include <Inventor/nodes/SoText2.h>
#include <Inventor/system/gl.h>
#include <inventor_cuda/toolkit/rendering/Renderer.h>

#include <algorithm>
#include <array>
#include <utility>

namespace inventor_cuda::toolkit {
namespace {

constexpr auto byTriangles = SoGLRenderAction::SORTED_OBJECT_SORTED_TRIANGLE_BLEND;

/// Coin has no triangles for the first four, and needs a display to make those of NURBS.
bool cannotBeSorted(const SoNode& node) {
  static const std::array types{SoText2::getClassTypeId(),
                                SoImage::getClassTypeId(),
                                SoMarkerSet::getClassTypeId(),
                                SoIndexedMarkerSet::getClassTypeId(),
                                SoNurbsCurve::getClassTypeId(),
                                SoNurbsSurface::getClassTypeId(),
                                SoIndexedNurbsCurve::getClassTypeId(),
                                SoIndexedNurbsSurface::getClassTypeId()};
  return std::ranges::any_of(types, [&](SoType type) { return node.isOfType(type); });
}

}  // namespace

SoGLRenderAction::AbortCode Renderer::beforeNode(void* renderer) {
  Renderer& self = *static_cast<Renderer*>(renderer);
  SoState* state = self.action_.getState();
  if (std::exchange(self.sparedAt_, -1) == state->getDepth())
    SoShapeStyleElement::setTransparencyType(state, byTriangles);
  if (cannotBeSorted(*self.action_.getCurPathTail()) &&
      SoShapeStyleElement::getTransparencyType(state) == byTriangles) {
    SoShapeStyleElement::setTransparencyType(state, SoGLRenderAction::SORTED_OBJECT_BLEND);
    self.sparedAt_ = state->getDepth();
  }
  return SoGLRenderAction::CONTINUE;
}

Renderer::Renderer() : action_(SbViewportRegion()) {
  action_.setCacheContext(SoGLCacheContextElement::getUniqueCacheContext());
  // Sorted only as a whole, a solid would show its far faces over its near ones.
  action_.setTransparencyType(byTriangles);
  action_.setAbortCallback(beforeNode, this);
}

Renderer::~Renderer() { SoContextHandler::destructingContext(action_.getCacheContext()); }

void Renderer::draw(SoNode& scene, const SbVec2s& size, const SbColor& background) {
  glEnable(GL_DEPTH_TEST);
  glClearColor(background[0], background[1], background[2], 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  action_.setViewportRegion(SbViewportRegion(size));
  action_.apply(&scene);
}

}  // namespace inventor_cuda::toolkit
