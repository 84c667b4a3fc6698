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

  /// Along the array's x, y and z. 0 leaves an axis alone.
  SoSFVec3f sigma;

  /// Of `sigma`. WORLD is the unit of the input's matrix, such as millimetres.
  SoSFEnum units;

  /// What lies beyond the edges, as in scipy.ndimage.
  SoSFEnum boundary;

 protected:
  ~SoCudaGaussian() override = default;
  void compute(Evaluation& run) const override;
};
