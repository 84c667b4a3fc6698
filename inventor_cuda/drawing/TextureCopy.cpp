#include "inventor_cuda/drawing/TextureCopy.h"

#include "interop/gl/Gl.h"

#include <Inventor/elements/SoGLDisplayList.h>
#include <Inventor/misc/SoGLImage.h>
#include <Inventor/misc/SoState.h>
#include <inventor_cuda/Fields.h>

#include <utility>

#include "inventor_cuda/drawing/Image.h"

namespace inventor_cuda {

void TextureCopy::plan(std::vector<GlWrite>& writes) {
  const Layout& layout = picture_->image.layout;
  blaming(*picture_->source, [&] { texture_.resize(layout.dimensions[0], layout.dimensions[1]); });
  writes.push_back({&texture_, &memo_->context(), [picture = picture_](Stream stream, Destination destination) {
                      algorithms::colorize(stream, picture->image, picture->colors, mirroringOf(picture->image.layout),
                                           destination);
                    }});
}

void TextureCopy::releaseCoinObjects() {
  if (image_) std::exchange(image_, nullptr)->unref();
}

SoGLImage* TextureCopy::imageFor(SoState* state, const TextureSampling& sampling) {
  texture_.prepare(sampling);
  if (!image_) {
    // Coin cannot adopt a texture, and would delete one of its own while it was still registered.
    // So it gets a display list that binds ours.
    auto* binder = new SoGLDisplayList(state, SoGLDisplayList::DISPLAY_LIST);
    glNewList(binder->getFirstIndex(), GL_COMPILE);
    glBindTexture(GL_TEXTURE_2D, texture_.name());
    glEndList();
    image_ = new SoGLImage;
    image_->setGLDisplayList(binder, state);
  }
  image_->setFlags(picture_->isTranslucent ? SoGLImage::FORCE_TRANSPARENCY_TRUE : SoGLImage::FORCE_TRANSPARENCY_FALSE);
  return image_;
}

}  // namespace inventor_cuda
