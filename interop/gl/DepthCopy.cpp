#include "interop/gl/DepthCopy.h"

#include "interop/gl/Bindings.h"

#include <utility>
#include <vector>

#include "interop/Tally.h"
#include "interop/Text.h"

namespace inventor_cuda {
namespace {

/// A blit needs the frame's own format, of which OpenGL tells only the bits. The likeliest comes first.
std::vector<GLenum> formatsFor(int depthBits, bool hasStencil) {
  if (depthBits <= 16) return {GL_DEPTH_COMPONENT16};
  std::vector<GLenum> formats{GL_DEPTH_COMPONENT24, GL_DEPTH24_STENCIL8};
  if (depthBits > 24) formats = {GL_DEPTH_COMPONENT32F, GL_DEPTH32F_STENCIL8, GL_DEPTH_COMPONENT32};
  if (hasStencil) std::swap(formats[0], formats[1]);
  return formats;
}

void makeStorage(GLenum format, int samples, int width, int height) {
  if (samples > 0) return glTexImage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, samples, format, width, height, GL_TRUE);
  const bool hasStencil = format == GL_DEPTH24_STENCIL8 || format == GL_DEPTH32F_STENCIL8;
  const PackedPixels packing;
  glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format), width, height, 0,
               hasStencil ? GL_DEPTH_STENCIL : GL_DEPTH_COMPONENT, hasStencil ? GL_UNSIGNED_INT_24_8 : GL_FLOAT,
               nullptr);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

}  // namespace

DepthCopy::~DepthCopy() { glDeleteTextures(1, &texture_); }

unsigned DepthCopy::target() const { return samples_ > 0 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D; }

void DepthCopy::take(const ScreenRegion& rectangle, int width, int height) {
  const int depthBits = glInteger(GL_DEPTH_BITS);
  const int stencilBits = glInteger(GL_STENCIL_BITS);
  const int samples = glInteger(GL_SAMPLES);
  const std::array wanted{depthBits, stencilBits, samples, width, height};
  if (wanted == madeFor_) return blit(rectangle);

  madeFor_ = {};
  for (const int kept : {GLEW_VERSION_3_2 ? samples : 0, 0}) {
    for (const GLenum format : formatsFor(depthBits, stencilBits > 0)) {
      if (!tryFormat(format, kept, width, height, rectangle)) continue;
      madeFor_ = wanted;
      return tally(&Counters::allocations);
    }
  }
  throw Error(concat(glRendererName(), " refuses to copy a depth buffer of ", depthBits, " bits and ", width, " x ",
                     height, " pixels"));
}

bool DepthCopy::tryFormat(unsigned format, int samples, int width, int height, const ScreenRegion& rectangle) {
  // A texture keeps the target that it was first bound to.
  glDeleteTextures(1, &texture_);
  texture_ = newTextureName();
  samples_ = samples;
  const TextureBinding binding(0, texture_, target());
  clearGlErrors();
  makeStorage(format, samples, width, height);
  blit(rectangle);
  const bool works = glGetError() == GL_NO_ERROR;
  clearGlErrors();
  return works;
}

void DepthCopy::blit(const ScreenRegion& rectangle) const {
  const ScratchFramebuffer copy;
  copy.useNoColors();
  glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, target(), texture_, 0);
  glBlitFramebuffer(rectangle.x, rectangle.y, rectangle.x + rectangle.width, rectangle.y + rectangle.height, 0, 0,
                    rectangle.width, rectangle.height, GL_DEPTH_BUFFER_BIT, GL_NEAREST);
}

}  // namespace inventor_cuda
