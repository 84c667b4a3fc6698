#pragma once

#include <array>
#include <optional>

#include "interop/gl/DepthCopy.h"
#include "interop/gl/Program.h"
#include "interop/gl/SharedPixels.h"

namespace inventor_cuda {

/// Lays pixels that a kernel has drawn over a region of the frame. algorithms::Layer is the kernel's side of it.
/// No call leaves a change in OpenGL's state.
class ScreenLayer {
 public:
  ScreenLayer() = default;
  ScreenLayer(const ScreenLayer&) = delete;
  ScreenLayer& operator=(const ScreenLayer&) = delete;
  ~ScreenLayer();

  /// Starts a picture for a region of the present viewport. With several samples, each pixel is a block of them
  /// that is two wide.
  void begin(const ScreenRegion& region, int samples = 1);

  /// Puts the nearest and the farthest depth of each block into its pixel. Returns false if depths hide nothing now.
  bool readDepths();
  /// For when more has been drawn since then, which the kernel has known of. It leaves the pixels alone.
  void rereadDepths();

  SharedObject& pixels() { return pixels_; }

  /// Blends in the colours that a kernel has found for those two depths. Each sample of the frame takes that of the
  /// depth which it is closer to, so the edges of opaque shapes stay as smooth as they were.
  void showColors();

  /// Draws pixels that hold a depth and a colour, with the present depth test.
  void showFragments(bool isOpaque);

 private:
  void copyDepths(bool writesPixels);
  void reserveSplits();
  void run(const PixelProgram& program, bool isFar) const;

  SharedPixels pixels_;
  std::optional<DepthCopy> depths_;
  unsigned splits_ = 0;  ///< The depth midway between each block's two.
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
