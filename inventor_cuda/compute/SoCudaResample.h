#pragma once

#include <inventor_cuda/SoCudaNode.h>

/// The input on another grid, in the same place in the world. More than half a sample outside the input the result is
/// NaN, or 0 for labels.
class INVENTOR_CUDA_API SoCudaResample : public SoCudaNode {
  SO_NODE_HEADER(SoCudaResample);

 public:
  enum Interpolation { AUTO, NEAREST, LINEAR, CUBIC };

  static void initClass();
  SoCudaResample();

  SoSFNode input;
  SoSFNode like;
  inventor_cuda::ExactVec3f spacing;
  SoSFEnum interpolation;

 protected:
  ~SoCudaResample() override = default;
  void compute(Evaluation& run) const override;
};
