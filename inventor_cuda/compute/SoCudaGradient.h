#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <inventor_cuda/SoCudaNode.h>

/// Central differences, one-sided at the edges, as a vector of three components along the world's x, y and z, per unit
/// of the world.
class INVENTOR_CUDA_API SoCudaGradient : public SoCudaNode {
  SO_NODE_HEADER(SoCudaGradient);

 public:
  enum Units { SAMPLES, WORLD };

  static void initClass();
  SoCudaGradient();

  SoSFNode input;

  /// Gives the vector's length, for each of the input's components.
  SoSFBool magnitude;

  /// WORLD unless set. SAMPLES gives the differences along the array's own axes, whatever its matrix.
  SoSFEnum units;

 protected:
  ~SoCudaGradient() override = default;
  void compute(Evaluation& run) const override;
};
