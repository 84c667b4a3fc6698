#include "inventor_cuda/drawing/Drawable.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/misc/SoState.h>

#include "inventor_cuda/drawing/GlScene.h"

namespace inventor_cuda {

Drawable::Drawable(SoFieldContainer& node) : memo_(node, nullptr, [this] { describe(); }, [this] { GlScene::forget(*this); }) {}

Drawable::~Drawable() { GlScene::forget(*this); }

bool Drawable::isListOpen(SoGLRenderAction& action) { return action.getState()->isCacheOpen(); }

GlCopy* Drawable::glCopyFor(SoGLRenderAction& action) {
  GlCopy* copy = nullptr;
  memo_.use([&] { copy = GlScene::of(action).currentCopy(*this); });
  // This posts what the hand-over has kept.
  return memo_.update() ? copy : nullptr;
}

}  // namespace inventor_cuda
