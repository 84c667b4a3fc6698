#pragma once

#include <cstdint>

#include "interop/gl/SharedObject.h"

namespace inventor_cuda {

struct TextureSampling {
  bool linear = true;
  bool mipmapped = true;
  bool repeatS = true;
  bool repeatT = true;
  /// For a surface that is seen at a slant: anisotropic, or in software, where that would take most of the frame, from
  /// the nearest mipmap alone.
  bool isSlanted = false;

  bool operator==(const TextureSampling&) const = default;
};

/// A 2D texture with mipmaps. It is RGBA8, because CUDA has no three-channel or unsized formats, or has one float and
/// no mipmaps.
class SharedTexture final : public SharedObject {
 public:
  enum Texel { COLOR, NUMBER };

  explicit SharedTexture(Texel texel = COLOR) : SharedObject(GlObjectKind::TEXTURE_2D), texel_(texel) {}

  /// Discards the contents. Allocates only if the size changes.
  void resize(std::int64_t width, std::int64_t height);

  /// Sets how the texture is sampled, and makes its mipmaps if they are needed and stale.
  void prepare(const TextureSampling& sampling);

 private:
  std::size_t usedBytes() const override;
  void upload(const void* host) override;
  void written() override { mipmapsAreStale_ = true; }

  Texel texel_;
  int width_ = 0;
  int height_ = 0;
  bool mipmapsAreStale_ = true;
};

}  // namespace inventor_cuda
