#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <inventor_cuda/SoCudaNode.h>

/// Numbers a mask's connected objects as scipy.ndimage.label does, in UINT32. Dropped objects leave no unused numbers.
class INVENTOR_CUDA_API SoCudaLabel : public SoCudaNode {
  SO_NODE_HEADER(SoCudaLabel);

 public:
  enum Connectivity { FACE, EDGE, CORNER };

  static void initClass();
  SoCudaLabel();

  SoSFNode input;
  SoSFEnum connectivity;
  SoSFInt32 minSize;
  SoSFBool clearBorder;

 protected:
  ~SoCudaLabel() override = default;
  void compute(Evaluation& run) const override;
};
