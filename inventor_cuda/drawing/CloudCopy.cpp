#include "inventor_cuda/drawing/CloudCopy.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoLazyElement.h>
#include <Inventor/elements/SoPointSizeElement.h>
#include <inventor_cuda/Evaluation.h>

#include "inventor_cuda/drawing/CoinVectors.h"
#include "inventor_cuda/drawing/GlScene.h"
#include "inventor_cuda/drawing/Screen.h"
#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {

using namespace algorithms;

void CloudCopy::draw(SoGLRenderAction& action) {
  if (action.isRenderingTranspBackfaces()) return;
  Evaluation run(*memo_);
  const auto& cloud = run.state<Cloud>();
  SoState* state = action.getState();
  const PointStyle style{
      .size = static_cast<int>(clamped<float>(std::round(SoPointSizeElement::get(state)), 1, maxPointSize)),
      .color = toDouble3(SoLazyElement::getDiffuse(state, 0)).as<float>(),
      .opacity = 1 - SoLazyElement::getTransparency(state, 0),
      .isShaded = cloud.isShaded && SoLazyElement::getLightModel(state) != SoLazyElement::BASE_COLOR};

  screen_ = GlScene::of(action).screenFor(memo_->context());
  screen_->drawPoints(action, cloud.points, currentViewpoint(state), style, !cloud.isTranslucent && style.opacity >= 1);
}

}  // namespace inventor_cuda
