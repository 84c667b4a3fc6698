#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <inventor_cuda/SoCudaNode.h>

/// The exact distance from each sample of a mask to the nearest one outside it, as
/// scipy.ndimage.distance_transform_edt gives it. It is infinite if there is none.
class INVENTOR_CUDA_API SoCudaDistance : public SoCudaNode {
  SO_NODE_HEADER(SoCudaDistance);

 public:
  enum Units { SAMPLES, WORLD };

  static void initClass();
  SoCudaDistance();

  SoSFNode input;
  SoSFEnum units;
  SoSFBool isSigned;

 protected:
  ~SoCudaDistance() override = default;
  void compute(Evaluation& run) const override;
};
