#pragma once

#include <inventor_cuda/SoCudaNode.h>

/// The median of a box around each sample, as scipy.ndimage.median_filter gives it. It keeps the type, and sorts NaN
/// last.
class INVENTOR_CUDA_API SoCudaMedian : public SoCudaNode {
  SO_NODE_HEADER(SoCudaMedian);

 public:
  enum Boundary { REFLECT, NEAREST, WRAP, ZERO };

  static void initClass();
  SoCudaMedian();

  SoSFNode input;
  SoSFVec3i32 size;
  SoSFEnum boundary;

 protected:
  ~SoCudaMedian() override = default;
  void compute(Evaluation& run) const override;
};
