#include "inventor_cuda/drawing/Legend.h"

#include "interop/gl/Bindings.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoCacheElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <Inventor/elements/SoViewportRegionElement.h>
#include <Inventor/nodes/SoDepthBuffer.h>
#include <Inventor/nodes/SoLightModel.h>
#include <Inventor/nodes/SoOrthographicCamera.h>
#include <Inventor/nodes/SoSeparator.h>
#include <dlfcn.h>
#include <inventor_cuda/SoCudaColorMap.h>

#include <ranges>
#include <string_view>
#include <utility>

#include "interop/gl/DisplayListPause.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/drawing/GlScene.h"
#include "inventor_cuda/drawing/LegendPanel.h"
#include "inventor_cuda/drawing/Postponing.h"
#include "inventor_cuda/drawing/SceneLog.h"

namespace inventor_cuda {
namespace {

enum Child { CAMERA, DEPTH, LIGHT_MODEL, PANEL };

/// What a new action expects of OpenGL, for as long as one runs inside another.
class FreshState {
 public:
  FreshState() : flat_(GL_ALL_ATTRIB_BITS) {
    for (int unit = glInteger(GL_MAX_TEXTURE_UNITS) - 1; unit >= 0; --unit) {
      glActiveTexture(GL_TEXTURE0 + unit);
      for (const GLenum target : {GL_TEXTURE_2D, GL_TEXTURE_3D, GL_TEXTURE_CUBE_MAP}) glDisable(target);
    }
    forBothMatrices(glPushMatrix);
    glLoadIdentity();
  }
  FreshState(const FreshState&) = delete;
  FreshState& operator=(const FreshState&) = delete;
  ~FreshState() { forBothMatrices(glPopMatrix); }

 private:
  static void forBothMatrices(void (*step)()) {
    for (const GLenum mode : {GL_PROJECTION, GL_MODELVIEW}) {
      glMatrixMode(mode);
      step();
    }
  }

  FlatDrawing flat_;
};

/// Coin has no element for that. Only its tiles' camera needs an abort callback of Coin's own.
bool drawsTile(const SoGLRenderAction& action) {
  SoGLRenderAction::SoGLRenderAbortCB* const callback = abortCallbackOf(action);
  Dl_info place{};
  return callback && dladdr(reinterpret_cast<void*>(callback), &place) != 0 &&
         std::string_view(place.dli_fname).find("libCoin.") != std::string_view::npos;
}

}  // namespace

Legend::Legend() : root_(new SoSeparator), action_(std::make_unique<SoGLRenderAction>(SbViewportRegion())) {
  root_->ref();
  root_->renderCaching = SoSeparator::OFF;
  auto* camera = new SoOrthographicCamera;
  camera->viewportMapping = SoCamera::LEAVE_ALONE;
  camera->nearDistance = 0;
  root_->addChild(camera);
  // At the nearest depth nothing that is drawn later covers it.
  auto* depth = new SoDepthBuffer;
  depth->function = SoDepthBuffer::ALWAYS;
  depth->range.setValue(0, 0);
  root_->addChild(depth);
  auto* unlit = new SoLightModel;
  unlit->model = SoLightModel::BASE_COLOR;
  root_->addChild(unlit);
  root_->addChild(new SoGroup);
}

Legend::~Legend() { root_->unref(); }

void Legend::show(SoGLRenderAction& action, const std::vector<LegendSource>& sources) {
  // They are set from the right edge on.
  for (int rank = 0; const LegendSource& source : sources | std::views::reverse) showOne(action, source, rank++);
}

void Legend::showOne(SoGLRenderAction& action, const LegendSource& source, int rank) {
  const SoCudaColorMap& map = *source.ramp.map;
  SoState* state = action.getState();
  SoCacheElement::invalidate(state);
  const bool isShadowMap = (SoShapeStyleElement::get(state)->getFlags() & SoShapeStyleElement::SHADOWMAP) != 0;
  if (isShadowMap || action.isRenderingTranspPaths()) return;
  if (drawsTile(action)) {
    static bool hasTold = false;
    if (!std::exchange(hasTold, true))
      postNotice(describe(map),
                 "a picture that is drawn in tiles has no legend, as Coin does not tell where a tile lies");
    return;
  }

  if (!map.drawnLegend_) map.drawnLegend_ = std::make_unique<Legend>();
  Legend& legend = *map.drawnLegend_;
  legend.prepare(source, SoViewportRegionElement::get(state).getViewportSizePixels());
  using Entry = std::pair<LegendSource, int>;
  static SceneLog<Entry> log;
  std::vector<LegendSource> drawn;
  int margin = 0;
  for (const auto& [other, width] :
       log.enter(action, {source, legend.width_}, [](const Entry& /*any*/) { return true; }, rank)) {
    if (other == source) return;
    if (std::ranges::count(drawn, other) == 0) margin += width;
    drawn.push_back(other);
  }
  succeeds(describe(map), [&] { legend.draw(action, margin); });
}

void Legend::prepare(const LegendSource& source, const SbVec2s& viewport) {
  std::array<GLfloat, 4> background{};
  glGetFloatv(GL_COLOR_CLEAR_VALUE, background.data());
  const bool isLight = 0.21F * background[0] + 0.72F * background[1] + 0.07F * background[2] > 0.5F;
  const Key key{source.ramp.map->getNodeId(), source, viewport, isLight};
  if (key == key_) return;
  key_ = key;
  const LegendPanel panel = makeLegendPanel(source, viewport[1], isLight);
  root_->replaceChild(PANEL, panel.node);
  width_ = panel.width;
}

void Legend::draw(SoGLRenderAction& action, int margin) {
  const SbVec2f size(key_.viewport);
  auto& camera = *static_cast<SoOrthographicCamera*>(root_->getChild(CAMERA));
  camera.height = size[1];
  camera.aspectRatio = size[0] / size[1];
  camera.position.setValue(static_cast<float>(width_ + margin) - size[0] / 2, size[1] / 2, 1);

  GlScene::of(action);  // It refuses an unusable context.
  const DisplayListPause pause(action.getState()->isCacheOpen());
  const FreshState fresh;
  action_->setCacheContext(action.getCacheContext());
  action_->setViewportRegion(SoViewportRegionElement::get(action.getState()));
  action_->invalidateState();
  action_->apply(root_);
}

}  // namespace inventor_cuda
