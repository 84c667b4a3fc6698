#pragma once

#include "graphics/Framebuffer.h"
#include "graphics/Stage.h"

namespace viewer {

/// A complete picture of a stage, in host memory.
class Photo {
 public:
  /// Of what has been drawn into the target. One that `isTransparent` draws the stage again, to find its opacity.
  Photo(Stage& stage, const Framebuffer& target, bool isTransparent);

  /// In the format of the name's extension. Throws a ReportedFailure.
  void save(const std::string& filename) const;

 private:
  SbVec2s size_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace viewer
