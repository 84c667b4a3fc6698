#include "interop/gl/Bindings.h"

#include "interop/gl/Gl.h"

#include <initializer_list>

namespace inventor_cuda {

TextureBinding::TextureBinding(int unit, GLuint name, GLenum target)
    : unit_(GL_TEXTURE0 + unit), target_(target), previousUnit_(glInteger(GL_ACTIVE_TEXTURE)) {
  glActiveTexture(unit_);
  previous_ = glInteger(target == GL_TEXTURE_2D ? GL_TEXTURE_BINDING_2D : GL_TEXTURE_BINDING_2D_MULTISAMPLE);
  glBindTexture(target, name);
  previousSampler_ = GLEW_ARB_sampler_objects ? glInteger(GL_SAMPLER_BINDING) : 0;
  if (previousSampler_ != 0) glBindSampler(unit, 0);
}

TextureBinding::~TextureBinding() {
  if (previousSampler_ != 0) glBindSampler(unit_ - GL_TEXTURE0, previousSampler_);
  glActiveTexture(unit_);
  glBindTexture(target_, previous_);
  glActiveTexture(previousUnit_);
}

ScratchFramebuffer::ScratchFramebuffer()
    : previousRead_(glInteger(GL_READ_FRAMEBUFFER_BINDING)), previousDraw_(glInteger(GL_DRAW_FRAMEBUFFER_BINDING)) {
  glGenFramebuffers(1, &name_);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, previousDraw_);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, name_);
}

ScratchFramebuffer::~ScratchFramebuffer() {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, previousRead_);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, previousDraw_);
  glDeleteFramebuffers(1, &name_);
}

void ScratchFramebuffer::useNoColors() const {
  glDrawBuffer(GL_NONE);
  readToo();
  glReadBuffer(GL_NONE);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, previousDraw_);
}

PackedPixels::PackedPixels()
    : packBuffer_(GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING, 0),
      unpackBuffer_(GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING, 0) {
  glPushClientAttrib(GL_CLIENT_PIXEL_STORE_BIT);
  for (const GLenum setting : {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT}) glPixelStorei(setting, 4);
  for (const GLenum setting :
       {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS, GL_PACK_SWAP_BYTES, GL_UNPACK_ROW_LENGTH,
        GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SWAP_BYTES}) {
    glPixelStorei(setting, 0);
  }
  const auto setTransfer = [&](GLenum setting, GLfloat neutral) {
    GLfloat value = neutral;
    glGetFloatv(setting, &value);
    if (value == neutral) return;
    previousTransfers_.emplace_back(setting, value);
    glPixelTransferf(setting, neutral);
  };
  for (const GLenum scale : {GL_RED_SCALE, GL_GREEN_SCALE, GL_BLUE_SCALE, GL_ALPHA_SCALE}) setTransfer(scale, 1);
  for (const GLenum setting : {GL_RED_BIAS, GL_GREEN_BIAS, GL_BLUE_BIAS, GL_ALPHA_BIAS, GL_MAP_COLOR})
    setTransfer(setting, 0);
}

PackedPixels::~PackedPixels() {
  for (const auto& [setting, value] : previousTransfers_) glPixelTransferf(setting, value);
  glPopClientAttrib();
}

FlatDrawing::FlatDrawing(GLbitfield alsoSaved) : previousProgram_(glInteger(GL_CURRENT_PROGRAM)) {
  glPushAttrib(GL_ENABLE_BIT | GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_POLYGON_BIT | GL_VIEWPORT_BIT |
               alsoSaved);
  for (int plane = 0, planes = glInteger(GL_MAX_CLIP_PLANES); plane < planes; ++plane)
    glDisable(GL_CLIP_PLANE0 + plane);
  for (const GLenum feature : {GL_ALPHA_TEST, GL_CULL_FACE, GL_FOG, GL_POLYGON_OFFSET_FILL, GL_POLYGON_SMOOTH,
                               GL_POLYGON_STIPPLE, GL_SAMPLE_ALPHA_TO_COVERAGE}) {
    glDisable(feature);
  }
  glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
  glUseProgram(0);
}

FlatDrawing::~FlatDrawing() {
  glUseProgram(previousProgram_);
  glPopAttrib();
}

DisplayListPause::DisplayListPause(bool mayBeOpen) {
  if (mayBeOpen) glGetIntegerv(GL_LIST_INDEX, &list_);
  if (list_ == 0) return;
  glGetIntegerv(GL_LIST_MODE, &mode_);
  glEndList();
  if (mode_ == GL_COMPILE) glCallList(list_);
}

DisplayListPause::~DisplayListPause() {
  if (list_ != 0) glNewList(list_, mode_);
}

}  // namespace inventor_cuda
