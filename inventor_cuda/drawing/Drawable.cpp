#include "inventor_cuda/drawing/Drawable.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/misc/SoState.h>

#include "inventor_cuda/drawing/GlScene.h"

namespace inventor_cuda {

Drawable::Drawable(SoFieldContainer& node, std::function<void()> describe,
                   std::function<std::unique_ptr<GlCopy>()> makeCopy)
    : makeCopy_(std::move(makeCopy)), memo_(node, nullptr, std::move(describe), [this] { GlScene::forget(*this); }) {}

Drawable::~Drawable() { GlScene::forget(*this); }

bool Drawable::isListOpen(SoGLRenderAction& action) { return action.getState()->isCacheOpen(); }

GlCopy* Drawable::glCopyFor(SoGLRenderAction& action) {
  GlCopy* copy = nullptr;
  memo_.use([&] { copy = GlScene::of(action).currentCopy(*this); });
  // update() posts the errors that were deferred during the hand-over.
  return memo_.update() ? copy : nullptr;
}

}  // namespace inventor_cuda
