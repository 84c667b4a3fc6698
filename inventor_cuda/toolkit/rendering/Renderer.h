#pragma once

#include <Inventor/SbColor.h>
#include <Inventor/SbVec2s.h>
#include <Inventor/actions/SoGLRenderAction.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace inventor_cuda::toolkit {

/// An off-screen target with depth. Its OpenGL context must be current in every call.
class Framebuffer {
 public:
  /// Takes fewer samples if OpenGL has no more. Throws a Failure if the size is too large.
  Framebuffer(const SbVec2s& size, int samples);
  Framebuffer(const Framebuffer&) = delete;
  Framebuffer& operator=(const Framebuffer&) = delete;
  ~Framebuffer();

  void bind() const;

  const SbVec2s& size() const { return size_; }

  /// The top row comes first.
  std::vector<std::uint8_t> readRgb() const;
  /// Into an RGBA8 texture of the same size, as an opaque picture.
  void copyTo(unsigned texture) const;

 private:
  void release() const;
  /// Leaves the second framebuffer bound.
  void resolve() const;

  SbVec2s size_;
  std::array<unsigned, 2> framebuffers_{};  ///< The one that is drawn to, and the one that it is resolved into.
  std::array<unsigned, 3> renderbuffers_{};
};

/// Draws scene graphs in the current OpenGL context. Destroy the renderer while that context is still current, so that
/// Coin and our nodes can free their OpenGL objects.
class Renderer {
 public:
  Renderer();
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer();

  void draw(SoNode& scene, const SbVec2s& size, const SbColor& background);

 private:
  /// Switches to sorting by object for shapes whose triangles cannot be sorted.
  static SoGLRenderAction::AbortCode beforeNode(void* renderer);

  SoGLRenderAction action_;
  int sparedAt_ = -1;  ///< The state's depth at the last node, if that was such a shape.
};

}  // namespace inventor_cuda::toolkit
