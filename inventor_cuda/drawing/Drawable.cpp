#include "inventor_cuda/drawing/Drawable.h"

#include "inventor_cuda/drawing/GlScene.h"

namespace inventor_cuda {

Drawable::~Drawable() { GlScene::forget(*this); }

GlCopy* Drawable::glCopyFor(SoGLRenderAction& action) {
  GlCopy* copy = nullptr;
  return evaluator_.use([&] { copy = GlScene::of(action).currentCopy(*this, action); }) ? copy : nullptr;
}

}  // namespace inventor_cuda
