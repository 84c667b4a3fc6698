#pragma once

#include "algorithms/color/Colorize.h"
#include "interop/gl/SharedObjects.h"
#include "inventor_cuda/drawing/Drawable.h"

class SoGLImage;
class SoState;

namespace inventor_cuda {

/// What a texture shows.
struct Picture {
  ConstArrayView image;
  const SoField* source = nullptr;  ///< To blame for its size.
  algorithms::Colors colors;
  bool isTranslucent = false;
};

/// A picture in one GL context.
class TextureCopy final : public GlCopy {
 public:
  TextureCopy(const Picture& picture, Memo& memo) : picture_(&picture), memo_(&memo) {}

  void plan(std::vector<GlWrite>& writes) override;
  void releaseCoinObjects() override;

  /// The texture as Coin's elements take it.
  SoGLImage* imageFor(SoState* state, const TextureSampling& sampling);

 private:
  const Picture* picture_;
  Memo* memo_;
  SharedTexture texture_;
  SoGLImage* image_ = nullptr;
};

}  // namespace inventor_cuda
