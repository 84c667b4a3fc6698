#pragma once

#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/SoCudaNode.h>

/// Gives `input * scale + shift` in another type. Integers are rounded to nearest, ties to even, and saturate; NaN
/// gives 0, or the no-data value of the file that the samples are from. A real type takes the real part of a complex
/// input.
class INVENTOR_CUDA_API SoCudaConvert : public SoCudaNode {
  SO_NODE_HEADER(SoCudaConvert);

 public:
  static void initClass();
  SoCudaConvert();

  SoSFNode input;
  SoSFEnum type;
  inventor_cuda::ExactFloat scale;
  inventor_cuda::ExactFloat shift;

 protected:
  ~SoCudaConvert() override = default;
  void compute(Evaluation& run) const override;
};
