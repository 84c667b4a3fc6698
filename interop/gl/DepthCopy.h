#pragma once

#include <array>

#include "interop/ScreenRegion.h"

namespace inventor_cuda {

/// A part of the frame's depth buffer as a texture, with all of its samples where the driver allows.
class DepthCopy {
 public:
  DepthCopy() = default;
  DepthCopy(const DepthCopy&) = delete;
  DepthCopy& operator=(const DepthCopy&) = delete;
  ~DepthCopy();

  /// Copies a rectangle of the window to the origin of a texture of the given size. Scissoring must be off.
  void take(const ScreenRegion& rectangle, int width, int height);

  unsigned name() const { return texture_; }
  unsigned target() const;
  /// 0 unless it is a multisample texture.
  int samples() const { return samples_; }

 private:
  bool tryFormat(unsigned format, int samples, int width, int height, const ScreenRegion& rectangle);
  void blit(const ScreenRegion& rectangle) const;

  unsigned texture_ = 0;
  int samples_ = 0;
  std::array<int, 5> madeFor_{};
};

}  // namespace inventor_cuda
