#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <Inventor/fields/SoSFFloat.h>
#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/SoCudaMeshShape.h>

/// The surface between the samples that reach a level and those below it, as an indexed mesh that faces the lower ones.
/// It has no cracks, and is the same on every device. Cells with a NaN or an infinite corner make no triangles.
/// Until `level` is set, each label gets a closed, smooth surface, and a mask gets a closed surface at 0.5.
class INVENTOR_CUDA_API SoCudaIsosurface : public SoCudaMeshShape {
  SO_NODE_HEADER(SoCudaIsosurface);

 public:
  static void initClass();
  SoCudaIsosurface();

  SoSFNode input;
  SoSFNode colorMap;
  inventor_cuda::ExactFloat level;
  SoSFFloat deviations;
  SoSFBool capped;

 protected:
  ~SoCudaIsosurface() override = default;

 private:
  inventor_cuda::Mesh describe(inventor_cuda::Memo& run, bool isForDrawing) const override;
};
