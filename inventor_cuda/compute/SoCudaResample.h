#pragma once

#include <inventor_cuda/SoCudaNode.h>

/// The input on another grid, in the same place in the world. More than half a sample outside the input the result is
/// NaN, or 0 for labels.
class INVENTOR_CUDA_API SoCudaResample : public SoCudaNode {
  SO_NODE_HEADER(SoCudaResample);

 public:
  enum Interpolation { AUTO, NEAREST, LINEAR, CUBIC };

  static void initClass();
  SoCudaResample();

  SoSFNode input;
  /// The array whose dimensions and matrix the result gets.
  SoSFNode like;
  /// In place of `like`: the new steps along the input's axes, in the unit of its matrix. 0 leaves an axis alone.
  inventor_cuda::ExactVec3f spacing;
  /// AUTO is NEAREST for labels. Otherwise it is LINEAR, after smoothing along the axes that shrink.
  SoSFEnum interpolation;

 protected:
  ~SoCudaResample() override = default;
  void compute(Evaluation& run) const override;
};
