#pragma once

#include "algorithms/volume/RayCast.h"
#include "inventor_cuda/drawing/Drawable.h"

namespace inventor_cuda {

class Screen;

/// A volume in one GL context. OpenGL gets only its pixels.
class VolumeCopy final : public GlCopy {
 public:
  void plan(std::vector<GlWrite>& /*writes*/) override {}

  void draw(SoGLRenderAction& action, Context& context, const algorithms::RayVolume& volume, const Layout& layout,
            bool isLit);

 private:
  std::shared_ptr<Screen> screen_;
};

}  // namespace inventor_cuda
