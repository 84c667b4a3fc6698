#pragma once

#include <Inventor/SbColor.h>
#include <Inventor/actions/SoGLRenderAction.h>

namespace inventor_cuda::toolkit {

/// Draws scene graphs in the current OpenGL context. Destroy it while that is still current:
/// this tells Coin, and through it our nodes, to free their objects.
class Renderer {
 public:
  Renderer();
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer();

  void draw(SoNode& scene, const SbVec2s& size, const SbColor& background);

 private:
  /// Has the shapes whose triangles cannot be sorted drawn as wholes.
  static SoGLRenderAction::AbortCode beforeNode(void* renderer);

  SoGLRenderAction action_;
  int sparedAt_ = -1;  ///< The state's depth at the last node, if that was such a shape.
};

}  // namespace inventor_cuda::toolkit
