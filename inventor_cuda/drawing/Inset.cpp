#include "inventor_cuda/drawing/Inset.h"

#include "interop/gl/Bindings.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoCacheElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <Inventor/nodes/SoNode.h>
#include <dlfcn.h>

#include <array>
#include <string_view>
#include <utility>

#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/drawing/GlScene.h"
#include "inventor_cuda/drawing/Postponing.h"

namespace inventor_cuda {
namespace {

/// Sets the OpenGL state that a new action expects, for as long as that action runs inside another.
class FreshState {
 public:
  FreshState() : flat_(GL_ALL_ATTRIB_BITS) {
    for (int unit = glInteger(GL_MAX_TEXTURE_UNITS) - 1; unit >= 0; --unit) {
      glActiveTexture(GL_TEXTURE0 + unit);
      for (const GLenum target : {GL_TEXTURE_2D, GL_TEXTURE_3D, GL_TEXTURE_CUBE_MAP}) glDisable(target);
    }
    // Insets nest, and the stack of projections may hold only two.
    glGetDoublev(GL_PROJECTION_MATRIX, projection_.data());
    glMatrixMode(GL_MODELVIEW);
    glPushMatrix();
    glLoadIdentity();
  }
  FreshState(const FreshState&) = delete;
  FreshState& operator=(const FreshState&) = delete;
  ~FreshState() {
    glMatrixMode(GL_PROJECTION);
    glLoadMatrixd(projection_.data());
    glMatrixMode(GL_MODELVIEW);
    glPopMatrix();
  }

 private:
  FlatDrawing flat_;
  std::array<GLdouble, 16> projection_{};
};

/// Coin has no element that tells this. But only for the camera of a tile does Coin set an abort callback of its own.
bool drawsTile(const SoGLRenderAction& action) {
  SoGLRenderAction::SoGLRenderAbortCB* const callback = abortCallbackOf(action);
  Dl_info place{};
  return callback && dladdr(reinterpret_cast<void*>(callback), &place) != 0 &&
         std::string_view(place.dli_fname).find("libCoin.") != std::string_view::npos;
}

}  // namespace

bool Inset::canShow(SoGLRenderAction& outer, const SoNode& owner) {
  SoCacheElement::invalidate(outer.getState());
  constexpr unsigned unseen = SoShapeStyleElement::SHADOWMAP | SoShapeStyleElement::INVISIBLE;
  if ((SoShapeStyleElement::get(outer.getState())->getFlags() & unseen) != 0) return false;
  if (!drawsTile(outer)) return true;
  static bool hasTold = false;
  if (!std::exchange(hasTold, true)) {
    postNotice(
        describe(owner),
        "a picture that is drawn in tiles has no legend, axes or the like, as Coin does not tell where a tile lies");
  }
  return false;
}

Inset::Inset() : action_(std::make_unique<SoGLRenderAction>(SbViewportRegion())) {}

Inset::~Inset() = default;

void Inset::draw(SoGLRenderAction& outer, SoNode& scene, const SbViewportRegion& viewport) {
  GlScene::of(outer);  // This throws if the GL context is unusable.
  const DisplayListPause pause(outer.getState()->isCacheOpen());
  const FreshState fresh;
  // Text is not clipped to the viewport.
  const SbVec2s origin = viewport.getViewportOriginPixels();
  glScissor(origin[0], origin[1], viewport.getViewportSizePixels()[0], viewport.getViewportSizePixels()[1]);
  glEnable(GL_SCISSOR_TEST);
  action_->setCacheContext(outer.getCacheContext());
  action_->setViewportRegion(viewport);
  action_->invalidateState();
  action_->apply(&scene);
}

}  // namespace inventor_cuda
