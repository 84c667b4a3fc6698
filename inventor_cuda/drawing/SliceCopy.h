#pragma once

#include "algorithms/slice/Cut.h"
#include "interop/gl/SharedObjects.h"
#include "inventor_cuda/drawing/Bricks.h"
#include "inventor_cuda/drawing/Drawable.h"
#include "inventor_cuda/drawing/Overlays.h"

namespace inventor_cuda {

/// What a slice shows. The slice's memo keeps this as a state.
struct SlicePicture {
  ConstArrayView volume;             ///< Has no samples if the slice is drawn from bricks.
  const SoSFNode* source = nullptr;  ///< The field to blame if the texture is too large.
  algorithms::Colors colors;
  algorithms::Cut cut;
  Overlay overlay;
  algorithms::Double3 origin{};  ///< As Mesh::origin.
};

/// The samples of a slice that is too large to be held. The slice's memo keeps this as a state.
class SliceBricks {
 public:
  /// `box` has the samples around the plane.
  void follow(const dataflow::StepPtr& step, const Box& box, bool areLabels, void* owner);
  /// Follows `step` with the last box, and makes the atlas. An unchanged slice may get an equal step of other nodes.
  void prepare(const dataflow::StepPtr& step, void* owner);

  const std::shared_ptr<Bricks>& bricks() const { return bricks_; }
  const ArrayView& atlas() const { return atlas_; }

 private:
  std::shared_ptr<Bricks> bricks_;
  Bricks::Form form_;
  Buffer memory_;
  ArrayView atlas_;
};

/// A slice in one GL context: a polygon with a texture. With bricks, the texture has a texel for each screen pixel.
class SliceCopy final : public ShapeCopy {
 public:
  explicit SliceCopy(Memo& memo) : memo_(&memo) {}

  void plan(std::vector<GlWrite>& writes) override;
  void draw(SoGLRenderAction& action) override;

 private:
  void paintFromBricks(SoGLRenderAction& action, const algorithms::Viewpoint& view);

  Memo* memo_;
  SharedTexture texture_;
};

}  // namespace inventor_cuda
