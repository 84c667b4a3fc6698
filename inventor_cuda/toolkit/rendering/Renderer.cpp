#include <GL/glew.h>

#include <Inventor/elements/SoGLCacheContextElement.h>
#include <Inventor/elements/SoShapeStyleElement.h>
#include <Inventor/misc/SoContextHandler.h>
#include <Inventor/misc/SoState.h>
#include <Inventor/nodes/SoImage.h>
#include <Inventor/nodes/SoIndexedMarkerSet.h>
#include <Inventor/nodes/SoIndexedNurbsCurve.h>
#include <Inventor/nodes/SoIndexedNurbsSurface.h>
#include <Inventor/nodes/SoMarkerSet.h>
#include <Inventor/nodes/SoNurbsCurve.h>
#include <Inventor/nodes/SoNurbsSurface.h>
#include <Inventor/nodes/SoText2.h>
#include <Inventor/system/gl.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <inventor_cuda/toolkit/rendering/Renderer.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

namespace inventor_cuda::toolkit {

Framebuffer::Framebuffer(const SbVec2s& size, int samples) : size_(size) {
  if (!GLEW_VERSION_3_0) throw Failure("drawing off screen needs OpenGL 3.0");
  GLint mostSamples = 0;
  GLint longestSide = 0;
  glGetIntegerv(GL_MAX_SAMPLES, &mostSamples);
  glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &longestSide);
  samples = samples > 1 ? std::min(samples, mostSamples) : 0;

  glGenFramebuffers(2, framebuffers_.data());
  glGenRenderbuffers(3, renderbuffers_.data());
  const auto attach = [&](GLuint renderbuffer, GLenum place, GLenum format, int count) {
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, count, format, size[0], size[1]);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, place, GL_RENDERBUFFER, renderbuffer);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) return;
    glGetError();
    release();
    throw Failure("OpenGL has no room for a picture of " + std::to_string(size[0]) + 'x' + std::to_string(size[1]) +
                  "; it allows at most " + std::to_string(longestSide) + " a side");
  };
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffers_[1]);
  attach(renderbuffers_[2], GL_COLOR_ATTACHMENT0, GL_RGBA8, 0);
  bind();
  attach(renderbuffers_[0], GL_COLOR_ATTACHMENT0, GL_RGBA8, samples);
  attach(renderbuffers_[1], GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8, samples);
}

Framebuffer::~Framebuffer() { release(); }

void Framebuffer::release() const {
  glDeleteFramebuffers(2, framebuffers_.data());
  glDeleteRenderbuffers(3, renderbuffers_.data());
}

void Framebuffer::bind() const { glBindFramebuffer(GL_FRAMEBUFFER, framebuffers_[0]); }

void Framebuffer::resolve() const {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffers_[0]);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffers_[1]);
  glBlitFramebuffer(0, 0, size_[0], size_[1], 0, 0, size_[0], size_[1], GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffers_[1]);
}

void Framebuffer::copyTo(unsigned texture) const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffers_[1]);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  resolve();
  // Reset alpha to 1, since blending has left other values in it.
  glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_TRUE);
  glClearColor(0, 0, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffers_[2]);
  bind();
}

std::vector<std::uint8_t> Framebuffer::readRgb() const {
  resolve();
  const std::ptrdiff_t rowBytes = std::ptrdiff_t{3} * size_[0];
  std::vector<std::uint8_t> pixels(rowBytes * size_[1]);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, size_[0], size_[1], GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
  bind();
  for (auto top = pixels.begin(), bottom = pixels.end() - rowBytes; top < bottom; top += rowBytes, bottom -= rowBytes) {
    std::swap_ranges(top, top + rowBytes, bottom);
  }
  return pixels;
}

namespace {

constexpr auto byTriangles = SoGLRenderAction::SORTED_OBJECT_SORTED_TRIANGLE_BLEND;

/// Coin has no triangles for the first four, and needs a display to make those of NURBS.
bool cannotBeSorted(const SoNode& node) {
  static const std::array types{SoText2::getClassTypeId(),
                                SoImage::getClassTypeId(),
                                SoMarkerSet::getClassTypeId(),
                                SoIndexedMarkerSet::getClassTypeId(),
                                SoNurbsCurve::getClassTypeId(),
                                SoNurbsSurface::getClassTypeId(),
                                SoIndexedNurbsCurve::getClassTypeId(),
                                SoIndexedNurbsSurface::getClassTypeId()};
  return std::ranges::any_of(types, [&](SoType type) { return node.isOfType(type); });
}

}  // namespace

SoGLRenderAction::AbortCode Renderer::beforeNode(void* renderer) {
  Renderer& self = *static_cast<Renderer*>(renderer);
  SoState* state = self.action_.getState();
  if (std::exchange(self.sparedAt_, -1) == state->getDepth())
    SoShapeStyleElement::setTransparencyType(state, byTriangles);
  if (cannotBeSorted(*self.action_.getCurPathTail()) &&
      SoShapeStyleElement::getTransparencyType(state) == byTriangles) {
    SoShapeStyleElement::setTransparencyType(state, SoGLRenderAction::SORTED_OBJECT_BLEND);
    self.sparedAt_ = state->getDepth();
  }
  return SoGLRenderAction::CONTINUE;
}

Renderer::Renderer() : action_(SbViewportRegion()) {
  action_.setCacheContext(SoGLCacheContextElement::getUniqueCacheContext());
  // If only whole objects were sorted, a solid would show its far faces over its near ones.
  action_.setTransparencyType(byTriangles);
  action_.setAbortCallback(beforeNode, this);
}

Renderer::~Renderer() { SoContextHandler::destructingContext(action_.getCacheContext()); }

void Renderer::draw(SoNode& scene, const SbVec2s& size, const SbColor& background) {
  glEnable(GL_DEPTH_TEST);
  glClearColor(background[0], background[1], background[2], 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  action_.setViewportRegion(SbViewportRegion(size));
  action_.apply(&scene);
}

}  // namespace inventor_cuda::toolkit
