#pragma once

#include "algorithms/points/Rasterizer.h"
#include "inventor_cuda/drawing/Drawable.h"

namespace inventor_cuda {

class Screen;

/// What a point cloud shows. It is among its memo's states.
struct Cloud {
  algorithms::Points points;
  bool isShaded = false;
  bool isTranslucent = false;
};

/// A point cloud in one GL context. OpenGL gets only its pixels.
class CloudCopy final : public ShapeCopy {
 public:
  explicit CloudCopy(Memo& memo) : memo_(&memo) {}

  void plan(std::vector<GlWrite>& /*writes*/) override {}
  void draw(SoGLRenderAction& action) override;

 private:
  Memo* memo_;
  std::shared_ptr<Screen> screen_;
};

}  // namespace inventor_cuda
