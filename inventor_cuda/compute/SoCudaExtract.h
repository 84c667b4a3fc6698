#pragma once

#include <inventor_cuda/SoCudaNode.h>

/// A box or a slice of the input, which keeps its place in the world.
class INVENTOR_CUDA_API SoCudaExtract : public SoCudaNode {
  SO_NODE_HEADER(SoCudaExtract);

 public:
  static void initClass();
  SoCudaExtract();

  SoSFNode input;
  SoSFVec3i32 origin;
  SoSFVec3i32 size;
  SoSFVec3i32 step;

 protected:
  ~SoCudaExtract() override = default;
  void compute(Evaluation& run) const override;
};
