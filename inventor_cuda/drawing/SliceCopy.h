#pragma once

#include "algorithms/slice/Cut.h"
#include "interop/gl/SharedTexture.h"
#include "inventor_cuda/drawing/Drawable.h"
#include "inventor_cuda/drawing/Overlays.h"

namespace inventor_cuda {

/// What a slice shows. It is among its memo's states.
struct SlicePicture {
  ConstArrayView volume;
  const SoField* source = nullptr;  ///< To blame for its size.
  algorithms::Colors colors;
  algorithms::Cut cut;
  Overlay overlay;
  algorithms::Double3 origin{};  ///< As a mesh has.
};

/// A slice in one GL context: a polygon with a texture.
class SliceCopy final : public ShapeCopy {
 public:
  explicit SliceCopy(Memo& memo) : memo_(&memo) {}

  void plan(std::vector<GlWrite>& writes) override;
  void draw(SoGLRenderAction& action) override;

 private:
  Memo* memo_;
  SharedTexture texture_;
};

}  // namespace inventor_cuda
