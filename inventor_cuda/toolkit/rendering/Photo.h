#pragma once

#include <inventor_cuda/toolkit/rendering/Renderer.h>
#include <inventor_cuda/toolkit/rendering/Stage.h>

namespace inventor_cuda::toolkit {

/// A complete picture of a stage, in host memory.
class Photo {
 public:
  /// Reads what has been drawn into `target`. With `isTransparent`, draws the stage again to find the opacity.
  Photo(Stage& stage, const Framebuffer& target, bool isTransparent);

  /// In the format of the name's extension. Throws a ReportedFailure.
  void save(const std::string& filename) const;

 private:
  SbVec2s size_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace inventor_cuda::toolkit
