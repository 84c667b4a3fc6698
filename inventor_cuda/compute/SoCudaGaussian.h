#pragma once

#include <Inventor/fields/SoSFVec3f.h>
#include <inventor_cuda/SoCudaNode.h>

/// Smooths each component, as scipy.ndimage.gaussian_filter does. Axes of length 1 are left alone.
class INVENTOR_CUDA_API SoCudaGaussian : public SoCudaNode {
  SO_NODE_HEADER(SoCudaGaussian);

 public:
  enum Boundary { REFLECT, NEAREST, WRAP, ZERO };
  enum Units { SAMPLES, WORLD };

  static void initClass();
  SoCudaGaussian();

  SoSFNode input;
  SoSFVec3f sigma;
  SoSFEnum units;
  SoSFEnum boundary;

 protected:
  ~SoCudaGaussian() override = default;
  void compute(Evaluation& run) const override;
};
