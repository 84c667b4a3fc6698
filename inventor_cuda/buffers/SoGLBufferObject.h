#pragma once

#include <inventor_cuda/SoBufferObject.h>

/// An OpenGL buffer that kernels can write: map it into an SoCudaBufferObject, or pass it to a launch.
///
/// The first getId(), bind() or wrap() ties it to the current OpenGL context, which must then be current for every call
/// that reads or writes it. Until then, and again once Coin is told of that context's end, its contents are in the
/// memory of its compute context.
class INVENTOR_CUDA_API SoGLBufferObject : public SoBufferObject {
  SO_NODE_ABSTRACT_HEADER(SoGLBufferObject);

 public:
  enum Usage {
    STREAM_DRAW,
    STREAM_READ,
    STREAM_COPY,
    STATIC_DRAW,
    STATIC_READ,
    STATIC_COPY,
    DYNAMIC_DRAW,
    DYNAMIC_READ,
    DYNAMIC_COPY
  };
  enum BufferObjectTarget {
    ARRAY_BUFFER,
    ELEMENT_ARRAY_BUFFER,
    PIXEL_PACK_BUFFER,
    PIXEL_UNPACK_BUFFER,
    TEXTURE_BUFFER,
    UNIFORM_BUFFER,
    SHADER_STORAGE_BUFFER
  };

  static void initClass();
  explicit SoGLBufferObject(Usage usage = DYNAMIC_DRAW);

  /// Uses the application's OpenGL buffer, which it never resizes or deletes. Call it again after glBufferData().
  SoCudaError wrap(unsigned id);
  /// The buffer's OpenGL name, or 0 after a failure. The name stays the same when the size changes, but differs while
  /// the buffer is a map's target.
  unsigned getId();

  void setTarget(BufferObjectTarget target) { target_ = target; }
  BufferObjectTarget getTarget() const { return target_; }
  /// Binds the buffer to its target, for the application's OpenGL calls. To draw from it, use READ_ONLY.
  SoCudaError bind(AccessMode mode = READ_WRITE);
  /// Gives the target its old buffer back, and counts as a write unless it was bound READ_ONLY.
  SoCudaError unbind();

 protected:
  ~SoGLBufferObject() override;

 private:
  struct Bound {
    BufferObjectTarget target;
    int previous;
    AccessMode mode;
  };

  BufferObjectTarget target_ = ARRAY_BUFFER;
  std::vector<Bound> bound_;
};
