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

  /// Real weights, read by their NumPy shape: the last axis lies along x.
  SoSFNode kernel;

  /// Makes `kernel` a line of weights that is applied along each axis longer than 1.
  SoSFBool separable;

  /// What lies beyond the edges, as in scipy.ndimage.
  SoSFEnum boundary;

 protected:
  ~SoCudaConvolution() override = default;
  void compute(Evaluation& run) const override;
};
