#include "inventor_cuda/drawing/VolumeCopy.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoComplexityElement.h>
#include <Inventor/elements/SoLazyElement.h>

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

void VolumeCopy::draw(SoGLRenderAction& action, Context& context, const RayVolume& volume, const Layout& layout,
                      bool isLit) {
  SoState* state = action.getState();
  const float complexity = clamped(SoComplexityElement::get(state), 0.0F, 1.0F);
  const Viewpoint view = currentViewpoint(state).before(layout.matrix);
  const Double3 half{0.5, 0.5, 0.5};
  ScreenRegion region = view.regionOf(half * -1, volume.levels.last.as<double>() + half);
  region.stride = strideFor(complexity);
  RaySettings settings{stepFor(complexity, layout.dimensions), 1 - SoLazyElement::getTransparency(state, 0)};
  if (isLit && SoLazyElement::getLightModel(state) != SoLazyElement::BASE_COLOR) settings.lights = currentLights();
  screen_ = GlScene::of(action).screenFor(context);
  screen_->drawRays(volume, view, std::move(settings), region);
}

}  // namespace inventor_cuda
