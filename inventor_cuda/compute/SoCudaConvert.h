#pragma once

#include <Inventor/fields/SoSFFloat.h>
#include <inventor_cuda/SoCudaNode.h>

/// Gives `input * scale + shift` in another type. Integers are rounded to nearest, ties to even, and saturate; NaN
/// gives 0. A real type takes the real part of a complex input.
class INVENTOR_CUDA_API SoCudaConvert : public SoCudaNode {
  SO_NODE_HEADER(SoCudaConvert);

 public:
  static void initClass();
  SoCudaConvert();

  SoSFNode input;
  SoSFEnum type;
  SoSFFloat scale;
  SoSFFloat shift;

 protected:
  ~SoCudaConvert() override = default;
  void compute(Evaluation& run) const override;
};
