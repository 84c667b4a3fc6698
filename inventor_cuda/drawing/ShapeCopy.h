#pragma once

#include "inventor_cuda/drawing/Drawable.h"

namespace inventor_cuda {

/// What draws a shape in one GL context.
class ShapeCopy : public GlCopy {
 public:
  /// May change elements of the action's state, so the caller pushes that first.
  virtual void draw(SoGLRenderAction& action) = 0;
};

}  // namespace inventor_cuda
