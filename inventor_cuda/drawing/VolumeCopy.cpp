#include "inventor_cuda/drawing/VolumeCopy.h"

#include "interop/gl/Gl.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoComplexityElement.h>
#include <Inventor/elements/SoLazyElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>

#include <algorithm>

#include "inventor_cuda/drawing/GlScene.h"
#include "inventor_cuda/drawing/Screen.h"
#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {
namespace {

using namespace algorithms;

/// At Coin's usual complexity a ray takes a step for each sample, and at least 128 along the longest side.
float stepFor(float complexity, const Dimensions& size) {
  return std::min(static_cast<float>(std::ranges::max(size)) / 128, 1.0F) * std::pow(4.0F, 1 - 2 * complexity);
}

int strideFor(float complexity) {
  constexpr std::array limits{0.5F, 0.3F, 0.15F};
  return 1 + static_cast<int>(std::ranges::count_if(limits, [&](float limit) { return complexity < limit; }));
}

}  // namespace

void VolumeCopy::draw(SoGLRenderAction& action, Context& context, const PreparedVolume& prepared, const Layout& layout,
                      bool isLit, bool isPutOff) {
  SoState* state = action.getState();
  const float complexity = clamped(SoComplexityElement::get(state), 0.0F, 1.0F);
  VolumeQueue::Entry entry{ScenePlace(action),
                           prepared.forRays(),
                           prepared.bricks(),
                           strideFor(complexity),
                           glViewportNow(),
                           {prepared.forRays()->front(), currentViewpoint(state).before(layout.matrix),
                            stepFor(complexity, layout.dimensions), 1 - SoLazyElement::getTransparency(state, 0)},
                           SoShapeStyleElement::getTransparencyType(state) == SoGLRenderAction::SORTED_OBJECT_BLEND};
  if (isLit && SoLazyElement::getLightModel(state) != SoLazyElement::BASE_COLOR) entry.placed.lights = currentLights();
  screen_ = GlScene::of(action).screenFor(context);
  isPutOff ? screen_->expect(action, std::move(entry)) : screen_->drawVolume(action, std::move(entry));
}

}  // namespace inventor_cuda
