#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <inventor_cuda/SoCudaNode.h>

/// Central differences, one-sided at the edges, as a vector of three components along the world's x, y and z, per unit
/// of the world.
class INVENTOR_CUDA_API SoCudaGradient : public SoCudaNode {
  SO_NODE_HEADER(SoCudaGradient);

 public:
  enum Units { SAMPLES, WORLD };

  static void initClass();
  SoCudaGradient();

  SoSFNode input;
  SoSFBool magnitude;
  SoSFEnum units;

 protected:
  ~SoCudaGradient() override = default;
  void compute(Evaluation& run) const override;
};
