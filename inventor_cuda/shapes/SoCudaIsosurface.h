#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/SoCudaMeshShape.h>

/// The surface between the samples that reach a level and those below it, as an indexed mesh that faces the lower ones.
/// It has no cracks, and is the same on every device. Cells with a NaN or an infinite corner make no triangles.
/// Until `level` is set, labels get a closed, smooth surface each, and a mask a closed one halfway between 0 and 1.
class INVENTOR_CUDA_API SoCudaIsosurface : public SoCudaMeshShape {
  SO_NODE_HEADER(SoCudaIsosurface);

 public:
  static void initClass();
  SoCudaIsosurface();

  /// An array of one component.
  SoSFNode input;

  /// An SoCudaColorMap for the surfaces of labels. With `map LABELS` any array is taken for labels.
  SoSFNode colorMap;

  /// Until it is set, it is midway between the least and the greatest finite value.
  inventor_cuda::ExactFloat level;

  /// Closes the surface where it reaches a side of the volume, which a solid for printing or meshing needs.
  SoSFBool capped;

 protected:
  ~SoCudaIsosurface() override = default;

 private:
  inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const override;
};
