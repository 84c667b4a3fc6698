#pragma once

#include <inventor_cuda/SoCudaNode.h>

/// NumPy's `a @ b`, with each input read by its NumPy shape: (z, y, x, components), without leading axes or a component
/// axis of length 1. The output is floating, and complex or in double precision if either input is.
class INVENTOR_CUDA_API SoCudaMatrixProduct : public SoCudaNode {
  SO_NODE_HEADER(SoCudaMatrixProduct);

 public:
  static void initClass();
  SoCudaMatrixProduct();

  SoSFNode a;
  SoSFNode b;

 protected:
  ~SoCudaMatrixProduct() override = default;
  void compute(Evaluation& run) const override;
};
