#pragma once

#include "interop/gl/Gl.h"

#include <utility>
#include <vector>

/// Each subclass changes a part of OpenGL's state while it lives, then restores what Coin and the host program expect.
namespace inventor_cuda {

class GlScope {
 public:
  GlScope(const GlScope&) = delete;
  GlScope& operator=(const GlScope&) = delete;

 protected:
  GlScope() = default;
  ~GlScope() = default;
};

class BufferBinding : GlScope {
 public:
  BufferBinding(GLenum target, GLenum query, GLuint name) : target_(target), previous_(glInteger(query)) {
    glBindBuffer(target, name);
  }
  ~BufferBinding() { glBindBuffer(target_, previous_); }

 private:
  GLenum target_;
  GLuint previous_;
};

/// Also makes the unit active, and unbinds any sampler object, so that the texture's own sampling parameters apply.
class TextureBinding : GlScope {
 public:
  TextureBinding(int unit, GLuint name, GLenum target = GL_TEXTURE_2D);
  ~TextureBinding();

 private:
  GLenum unit_;
  GLenum target_;
  GLenum previousUnit_;
  GLuint previous_;
  GLuint previousSampler_;
};

/// A temporary draw framebuffer. The previous draw framebuffer is bound for reading. Framebuffers are not cached,
/// because viewers that share textures do not share framebuffers.
class ScratchFramebuffer : GlScope {
 public:
  ScratchFramebuffer();
  ~ScratchFramebuffer();

  void readToo() const { glBindFramebuffer(GL_READ_FRAMEBUFFER, name_); }
  /// Before OpenGL 4.1 a framebuffer is incomplete if its draw or read buffer names a missing colour attachment.
  void useNoColors() const;

 private:
  GLuint previousRead_;
  GLuint previousDraw_;
  GLuint name_ = 0;
};

/// Pixels go to and from tightly packed host memory, with their colours unchanged.
class PackedPixels : GlScope {
 public:
  PackedPixels();
  ~PackedPixels();

 private:
  BufferBinding packBuffer_;
  BufferBinding unpackBuffer_;
  /// GL_PIXEL_MODE_BIT would also restore the read buffer, which may be another framebuffer's by then.
  std::vector<std::pair<GLenum, GLfloat>> previousTransfers_;
};

class TextureEdit {
 public:
  explicit TextureEdit(GLuint name) : binding_(0, name) {}

 private:
  TextureBinding binding_;
  PackedPixels packing_;
};

/// For drawing flat on the screen: filled polygons that nothing clips, culls or thins out, with no program.
class FlatDrawing : GlScope {
 public:
  /// `alsoSaved` names further attributes that the caller will change.
  explicit FlatDrawing(GLbitfield alsoSaved = 0);
  ~FlatDrawing();

 private:
  GLuint previousProgram_;
};

/// Makes OpenGL calls run at once while a display list is being compiled, which would record them and copy every
/// vertex. Runs what the list holds so far, and the destructor reopens the list empty. So use this only on a list that
/// is called once, right after it is closed.
class DisplayListPause {
 public:
  /// If `mayBeOpen` is false, OpenGL is not even asked.
  explicit DisplayListPause(bool mayBeOpen);
  DisplayListPause(const DisplayListPause&) = delete;
  DisplayListPause& operator=(const DisplayListPause&) = delete;
  ~DisplayListPause();

 private:
  int list_ = 0;
  int mode_ = 0;
};

}  // namespace inventor_cuda
