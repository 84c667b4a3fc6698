#pragma once

#include <inventor_cuda/SoCudaNode.h>

/// FLOAT values that are uniform in [0, 1). A seed gives the same bits on every device and in every release.
class INVENTOR_CUDA_API SoCudaNoise : public SoCudaNode {
  SO_NODE_HEADER(SoCudaNoise);

 public:
  static void initClass();
  SoCudaNoise();

  SoSFVec3i32 dimensions;
  SoSFInt32 components;
  SoSFInt32 seed;

 protected:
  ~SoCudaNoise() override = default;
  void compute(Evaluation& run) const override;
};
