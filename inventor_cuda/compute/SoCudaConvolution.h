#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <inventor_cuda/SoCudaNode.h>

/// Convolves each component, as scipy.ndimage.convolve does. It picks the direct or the FFT method itself.
class INVENTOR_CUDA_API SoCudaConvolution : public SoCudaNode {
  SO_NODE_HEADER(SoCudaConvolution);

 public:
  enum Boundary { REFLECT, NEAREST, WRAP, ZERO };

  static void initClass();
  SoCudaConvolution();

  SoSFNode input;
  SoSFNode kernel;
  SoSFBool separable;
  SoSFEnum boundary;

 protected:
  ~SoCudaConvolution() override = default;
  void compute(Evaluation& run) const override;
};
