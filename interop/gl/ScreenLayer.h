#pragma once

#include <array>
#include <optional>

#include "interop/ScreenRegion.h"
#include "interop/gl/Program.h"
#include "interop/gl/SharedObjects.h"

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

/// Two 32-bit words per pixel, which shaders and kernels both read and write. Only a rectangle at the origin is in use.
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

/// Lays pixels that a kernel has drawn over a region of the frame. algorithms::Layer is the kernel's side of it.
/// No call leaves a change in OpenGL's state.
class ScreenLayer {
 public:
  ScreenLayer() = default;
  ScreenLayer(const ScreenLayer&) = delete;
  ScreenLayer& operator=(const ScreenLayer&) = delete;
  ~ScreenLayer();

  /// Starts a picture for a region of the current viewport. With several samples, each pixel is stored as a block that
  /// is two samples wide.
  void begin(const ScreenRegion& region, int samples = 1);

  /// Puts the nearest and the farthest depth of each block into its pixel. Returns false if there is no depth test.
  bool readDepths();
  /// Reads the depths again after more was drawn that the kernel has already allowed for. The pixels are not changed.
  void rereadDepths();

  SharedObject& pixels() { return pixels_; }

  /// Blends in the colours that a kernel has computed for those two depths. Each sample of the frame takes the colour
  /// of the depth that is closer to its own, so the edges of opaque shapes stay antialiased.
  void showColors();

  /// Draws pixels that hold a depth and a colour, with the present depth test.
  void showFragments(bool isOpaque);

 private:
  void copyDepths(bool writesPixels);
  void reserveSplits();
  void run(const PixelProgram& program, bool isFar) const;

  SharedPixels pixels_;
  std::optional<DepthCopy> depths_;
  unsigned splits_ = 0;  ///< A texture with the depth midway between each block's nearest and farthest.
  std::array<int, 2> splitsSize_{};
  ScreenRegion rectangle_;  ///< In the window.
  int samples_ = 1;
  bool hasTwoDepths_ = false;

  std::array<std::optional<PixelProgram>, 2> depthReaders_;  ///< For one sample and for several.
  std::optional<PixelProgram> plainColors_;
  std::optional<PixelProgram> splitColors_;
  std::optional<PixelProgram> fragments_;
  std::optional<PixelProgram> sampleFragments_;
};

}  // namespace inventor_cuda
