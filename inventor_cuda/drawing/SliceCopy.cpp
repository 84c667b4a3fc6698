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

#include "inventor_cuda/drawing/View.h"

namespace inventor_cuda {

void SliceCopy::plan(std::vector<GlWrite>& writes) {
  const auto& picture = Evaluation(*memo_).state<SlicePicture>();
  if (picture.overlay.corners.empty()) return;
  blaming(*picture.source, [&] { texture_.resize(picture.cut.width(), picture.cut.height()); });
  writes.push_back({&texture_, &memo_->context(), [&picture](Stream stream, Destination destination) {
                      picture.cut.paint(stream, picture.volume, picture.colors, destination);
                    }});
}

void SliceCopy::draw(SoGLRenderAction& action) {
  if (action.isRenderingTranspBackfaces()) return;
  const auto& picture = Evaluation(*memo_).state<SlicePicture>();
  SoState* state = action.getState();
  // Light would falsify the colours that stand for values.
  SoLazyElement::setLightModel(state, SoLazyElement::BASE_COLOR);
  SoGLMultiTextureEnabledElement::disableAll(state);
  SoMaterialBundle material(&action);
  material.sendFirst();
  texture_.prepare({.linear = picture.cut.isLinear(), .mipmapped = false, .repeatS = false, .repeatT = false});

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
    const algorithms::Float2 place = picture.cut.texCoordAt(picture.cut.corners()[index]);
    glTexCoord2f(place.x, place.y);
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
