#include "graphics/Renderer.h"

#include <Inventor/elements/SoGLCacheContextElement.h>
#include <Inventor/misc/SoContextHandler.h>
#include <Inventor/system/gl.h>

namespace viewer {

Renderer::Renderer() : action_(SbViewportRegion()) {
  action_.setCacheContext(SoGLCacheContextElement::getUniqueCacheContext());
  action_.setTransparencyType(SoGLRenderAction::SORTED_OBJECT_BLEND);
}

Renderer::~Renderer() { SoContextHandler::destructingContext(action_.getCacheContext()); }

void Renderer::draw(SoNode& scene, const SbVec2s& size, const SbColor& background) {
  glEnable(GL_DEPTH_TEST);
  glClearColor(background[0], background[1], background[2], 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  action_.setViewportRegion(SbViewportRegion(size));
  action_.apply(&scene);
}

}  // namespace viewer
