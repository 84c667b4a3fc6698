#include <Inventor/SoPath.h>
#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoFocalDistanceElement.h>
#include <Inventor/elements/SoModelMatrixElement.h>
#include <Inventor/elements/SoProjectionMatrixElement.h>
#include <Inventor/elements/SoViewingMatrixElement.h>
#include <Inventor/elements/SoViewportRegionElement.h>
#include <inventor_cuda/SoCudaAnnotation.h>
#include <inventor_cuda/SoCudaNode.h>

#include "inventor_cuda/core/CoinMatrix.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/drawing/Inset.h"
#include "inventor_cuda/figures/Sheet.h"

using namespace inventor_cuda;

SO_CUDA_NODE_ABSTRACT_SOURCE(SoCudaAnnotation, SoNode)

SoCudaAnnotation::SoCudaAnnotation() : inset_(std::make_unique<Inset>()) {
  SO_NODE_CONSTRUCTOR(SoCudaAnnotation);
  SO_CUDA_ADD_FIELD(input, (nullptr), "The array whose units it takes");
}

SoCudaAnnotation::~SoCudaAnnotation() = default;

void SoCudaAnnotation::GLRender(SoGLRenderAction* action) {
  if (!Inset::canShow(*action, *this) || failedAs_ == getNodeId()) return;
  // An annotation is drawn after the transparent shapes, which would otherwise stop at its pixels.
  if (!action->isRenderingDelayedPaths()) return action->addDelayedPath(action->getCurPath()->copy());
  try {
    requireValidFields(*this);
    auto* array = dynamic_cast<SoCudaNode*>(input.getValue());
    if (!array && input.getValue()) throw FieldError(input, describe(*input.getValue()) + " is not a compute node");
    const std::optional<Layout> layout = array ? array->getLayout() : Layout();
    if (!layout) return;
    SoState* state = action->getState();
    const SbViewportRegion viewport = SoViewportRegionElement::get(state);
    // OpenGL's product of these would have lost the digits of a place on a map.
    const Matrix projection = toMatrix(SoProjectionMatrixElement::get(state));
    const Matrix toEye =
        algorithms::product(toMatrix(SoViewingMatrixElement::get(state)), toMatrix(SoModelMatrixElement::get(state)));
    Sheet sheet(viewport.getViewportSizePixels(), algorithms::product(projection, toEye), *layout);
    const algorithms::Vector4 focus =
        algorithms::product(projection, algorithms::Vector4{0, 0, -SoFocalDistanceElement::get(state), 1});
    sheet.focalDepth = focus[2] / focus[3];
    draw(sheet);
    inset_->draw(*action, sheet.sketch.sceneFor(viewport.getViewportSizePixels()), viewport);
  } catch (const std::exception& error) {
    failedAs_ = getNodeId();
    postError(describe(*this), errorOf(error, this).detail());
  }
}
