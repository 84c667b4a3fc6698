#include "inventor_cuda/drawing/Drawable.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/misc/SoState.h>

#include "inventor_cuda/drawing/GlScene.h"

namespace inventor_cuda {

Drawable::Drawable(SoFieldContainer& node) : evaluator_(node, nullptr, [this] { describe(); }) {
  evaluator_.alsoRelease([this] { GlScene::forget(*this); });
}

Drawable::~Drawable() { GlScene::forget(*this); }

std::string Drawable::errorMessage() {
  evaluator_.update();
  return evaluator_.error();
}

bool Drawable::isListOpen(SoGLRenderAction& action) { return action.getState()->isCacheOpen(); }

GlCopy* Drawable::glCopyFor(SoGLRenderAction& action) {
  GlCopy* copy = nullptr;
  evaluator_.use([&] { copy = GlScene::of(action).currentCopy(*this); });
  // This posts what the hand-over has kept.
  return evaluator_.update() ? copy : nullptr;
}

}  // namespace inventor_cuda
