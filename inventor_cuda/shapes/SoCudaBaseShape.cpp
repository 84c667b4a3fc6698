#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoCacheElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <inventor_cuda/SoCudaBaseShape.h>

#include "inventor_cuda/drawing/Drawable.h"

using namespace inventor_cuda;

SO_CUDA_NODE_ABSTRACT_SOURCE(SoCudaBaseShape, SoShape)

SoCudaBaseShape::SoCudaBaseShape()
    : drawable_(std::make_unique<Drawable>(*this, [this] { update(); }, [this] { return makeGlCopy(); })) {
  SO_NODE_CONSTRUCTOR(SoCudaBaseShape);
}

SoCudaBaseShape::~SoCudaBaseShape() = default;

Memo& SoCudaBaseShape::memo() const { return drawable_->memo(); }

std::optional<NodeError> SoCudaBaseShape::getError() { return memo().error(); }

void SoCudaBaseShape::cacheNoPreview(SoAction* action) const {
  if (action && memo().isPreview()) SoCacheElement::invalidate(action->getState());
}

void SoCudaBaseShape::notify(SoNotList* list) {
  memo().noticeTouch(*list);
  SoShape::notify(list);
}

void SoCudaBaseShape::GLRender(SoGLRenderAction* action) {
  SoState* state = action->getState();
  // A display list would freeze the shape, and hold a second copy of it.
  SoCacheElement::invalidate(state);
  if ((SoShapeStyleElement::get(state)->getFlags() & SoShapeStyleElement::INVISIBLE) != 0 || !memo().update()) return;
  state->push();
  draw(*action);
  state->pop();
}
