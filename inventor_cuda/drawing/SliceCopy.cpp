#include "inventor_cuda/drawing/SliceCopy.h"

#include "interop/gl/Bindings.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/bundles/SoMaterialBundle.h>
#include <Inventor/elements/SoGLLazyElement.h>
#include <Inventor/elements/SoGLMultiTextureEnabledElement.h>
#include <Inventor/elements/SoLazyElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/Fields.h>

#include "algorithms/bricks/BrickCopy.h"
#include "inventor_cuda/drawing/GlScene.h"
#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {

void SliceBricks::follow(const dataflow::StepPtr& step, const Box& box, bool areLabels, void* owner) {
  const bool isFlat = std::ranges::min(box.size) <= 2;
  const bool isCramped = Budget::of(*step->context).bytes < 256 << 20;
  const std::int64_t side = isFlat ? (isCramped ? 64 : 256) : (isCramped ? 16 : 32);
  // There is room for a full screen at each of a few levels. An oblique plane uses only a layer of each brick.
  form_ = {.region = box, .mostSamples = isFlat ? 1 << 28 : 1 << 29, .weight = isFlat ? 1 : 4, .areLabels = areLabels};
  for (int axis = 0; axis < 3; ++axis) {
    form_.apron[axis] = step->layout.dimensions[axis] > 1 ? 1 : 0;
    form_.side[axis] = std::min(side, box.size[axis] + 2 * form_.apron[axis]);
  }
  if (!bricks_) bricks_ = std::make_shared<Bricks>();
  bricks_->follow(step, form_, owner);
}

void SliceBricks::prepare(const dataflow::StepPtr& step, void* owner) {
  bricks_->follow(step, form_, owner);
  const auto store = [this, context = step->context](const ConstArrayView& samples, const Box& box,
                                                     const Dimensions& place, const Dimensions& size) {
    atlas_.layout = samples.layout.sized(size);
    atlas_.data = memory_.reserve(*context, atlas_.layout.byteCount());
    algorithms::copyBrick(context->stream(), samples, box, atlas_, place);
  };
  bricks_->prepare({step->layout.sampleBytes(), [this] { memory_.release(); }, store});
}

void SliceCopy::paintFromBricks(SoGLRenderAction& action, const algorithms::Viewpoint& view) {
  Evaluation run(*memo_);
  const SlicePicture& picture = run.state<SlicePicture>();
  auto& large = run.state<SliceBricks>();
  const DeviceScope scope(memo_->context().device().cudaIndex);
  large.prepare(memo_->describe(*picture.source), memo_);
  texture_.resize(view.width, view.height);
  Bricks::drawWith({&large.bricks(), 1}, [&] {
    GlWrite write{&texture_, &memo_->context(), [&](Stream stream, Destination destination) {
                    picture.cut.paint(stream, large.atlas(), large.bricks()->pages(), view, picture.colors,
                                      destination);
                    large.bricks()->collectRequests();
                  }};
    GlScene::of(action).fill({&write, 1});
  });
}

void SliceCopy::plan(std::vector<GlWrite>& writes) {
  Evaluation run(*memo_);
  const auto& picture = run.state<SlicePicture>();
  if (picture.overlay.corners.empty() || !picture.volume.data) return;
  blaming(*picture.source, [&] { texture_.resize(picture.cut.width(), picture.cut.height()); });
  writes.push_back({&texture_, &memo_->context(), [&picture](Stream stream, Destination destination) {
                      picture.cut.paint(stream, picture.volume, picture.colors, destination);
                    }});
}

void SliceCopy::draw(SoGLRenderAction& action) {
  if (action.isRenderingTranspBackfaces()) return;
  Evaluation run(*memo_);
  const auto& picture = run.state<SlicePicture>();
  SoState* state = action.getState();
  std::optional<algorithms::Viewpoint> view;
  if (!picture.volume.data) {
    view = currentViewpoint(state).before(picture.volume.layout.matrix);
    if (view->width <= 0 || view->height <= 0) return;
    paintFromBricks(action, *view);
  }
  // Light would falsify the colours that stand for values.
  SoLazyElement::setLightModel(state, SoLazyElement::BASE_COLOR);
  SoGLMultiTextureEnabledElement::disableAll(state);
  SoMaterialBundle material(&action);
  material.sendFirst();
  texture_.prepare({.linear = picture.cut.isLinear() && !view, .mipmapped = false, .repeatS = false, .repeatT = false});

  const ShiftedOrigin shifted(state, picture.origin);
  glPushAttrib(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_ENABLE_BIT | GL_POLYGON_BIT | GL_TEXTURE_BIT |
               GL_TRANSFORM_BIT);
  const TextureBinding binding(0, texture_.name());
  glEnable(GL_TEXTURE_2D);
  glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_MODULATE);
  for (const GLenum feature : {GL_CULL_FACE, GL_POLYGON_STIPPLE, GL_TEXTURE_GEN_S, GL_TEXTURE_GEN_T, GL_TEXTURE_GEN_Q})
    glDisable(feature);
  glMatrixMode(GL_TEXTURE);
  glPushMatrix();
  glLoadIdentity();
  const float opacity = 1 - SoLazyElement::getTransparency(state, 0);
  const bool blends = (SoShapeStyleElement::get(state)->getFlags() & SoShapeStyleElement::TRANSP_MATERIAL) != 0;
  // Where nothing blends, a hole starts halfway to a NaN.
  const float solid = picture.overlay.hasTranslucentParts || opacity < 1 ? 0.99F : 0.5F;
  if (blends) glDepthMask(GL_FALSE);
  glEnable(GL_ALPHA_TEST);
  glAlphaFunc(blends ? GL_LESS : GL_GEQUAL, solid);
  if (const auto rank = static_cast<float>(rankOf(action, picture.overlay)); rank > 0) {
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(-0.5F * rank, -16 * rank);
    if (picture.colors.kind == algorithms::Colors::Kind::CHANNELS) {
      glEnable(GL_BLEND);
      glBlendFunc(GL_SRC_ALPHA, GL_ONE);
    }
  }
  glColor4f(1, 1, 1, opacity);
  glBegin(GL_POLYGON);
  for (std::size_t index = 0; index < picture.overlay.corners.size(); ++index) {
    if (const algorithms::Double3 at = picture.cut.corners()[index]; view) {
      const auto [x, y, z, w] = algorithms::product(algorithms::product(view->projection, view->toEye),
                                                    algorithms::Vector4{at.x, at.y, at.z, 1});
      glTexCoord4d((x + w) / 2, (y + w) / 2, 0, w);
    } else {
      glTexCoord2f(picture.cut.texCoordAt(at).x, picture.cut.texCoordAt(at).y);
    }
    const algorithms::Double3 corner = picture.overlay.corners[index] - picture.origin;
    glVertex3d(corner.x, corner.y, corner.z);
  }
  glEnd();
  glPopMatrix();
  glPopAttrib();
  // Coin sends the colour again. If it were popped, Mesa would leave the material white.
  SoGLLazyElement::getInstance(state)->reset(state, SoLazyElement::DIFFUSE_MASK);
}

}  // namespace inventor_cuda
