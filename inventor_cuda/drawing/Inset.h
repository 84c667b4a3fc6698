#pragma once

#include <memory>

class SbViewportRegion;
class SoGLRenderAction;
class SoNode;

namespace inventor_cuda {

/// Draws a scene of its own, with its own camera, in the middle of another scene's traversal.
class Inset {
 public:
  /// False in a shadow map, where shapes are invisible, and (with a notice) in a tile of a larger picture.
  static bool canShow(SoGLRenderAction& outer, const SoNode& owner);

  Inset();
  Inset(const Inset&) = delete;
  Inset& operator=(const Inset&) = delete;
  ~Inset();

  void draw(SoGLRenderAction& outer, SoNode& scene, const SbViewportRegion& viewport);

 private:
  std::unique_ptr<SoGLRenderAction> action_;
};

}  // namespace inventor_cuda
