#pragma once

#include <Inventor/fields/SoMFDouble.h>
#include <inventor_cuda/SoCudaNode.h>

/// Fills a box of a copy of the input or, without an input, of a new array of zeros.
class INVENTOR_CUDA_API SoCudaMemset : public SoCudaNode {
  SO_NODE_HEADER(SoCudaMemset);

 public:
  static void initClass();
  SoCudaMemset();

  SoSFNode input;
  SoSFEnum type;
  SoSFVec3i32 dimensions;
  SoSFInt32 components;

  /// One element for all components, or one for each. A complex element is two numbers, or one if it is
  /// alone and real. Integers are rounded to nearest and saturate.
  SoMFDouble value;
  SoSFVec3i32 origin;
  SoSFVec3i32 size;

 protected:
  ~SoCudaMemset() override = default;
  void compute(Evaluation& run) const override;
};
