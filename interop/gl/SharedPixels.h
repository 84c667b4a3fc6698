#pragma once

#include "interop/gl/SharedObject.h"

namespace inventor_cuda {

/// Two words for each pixel, which both shaders and kernels read and write. A part at its origin is in use.
class SharedPixels final : public SharedObject {
 public:
  SharedPixels() : SharedObject(GlObjectKind::TEXTURE_2D) {}

  /// The storage only grows.
  void reserve(int width, int height);
  void use(int columns, int rows);

  int heldWidth() const { return heldWidth_; }
  int heldHeight() const { return heldHeight_; }

 private:
  std::size_t usedBytes() const override;
  std::size_t heldBytes() const override;
  void upload(const void* host) override;
  void download(void* host) override;

  int heldWidth_ = 0;
  int heldHeight_ = 0;
  int columns_ = 0;
  int rows_ = 0;
};

}  // namespace inventor_cuda
