#pragma once

#include "inventor_cuda/drawing/Drawable.h"
#include "inventor_cuda/drawing/PreparedVolume.h"

namespace inventor_cuda {

class Screen;

/// A volume in one GL context. OpenGL gets only its pixels.
class VolumeCopy final : public GlCopy {
 public:
  void plan(std::vector<GlWrite>& /*writes*/) override {}

  /// A volume that Coin has put off until the transparent shapes only joins the queue. Any other is cast together with
  /// those in the queue that it overlaps, unless one of them has done so.
  void draw(SoGLRenderAction& action, Context& context, const PreparedVolume& prepared, const Layout& layout,
            bool isLit, bool isPutOff);

 private:
  std::shared_ptr<Screen> screen_;
};

}  // namespace inventor_cuda
