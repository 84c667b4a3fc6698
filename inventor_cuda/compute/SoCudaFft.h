#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <inventor_cuda/SoCudaNode.h>

/// The Fourier transform of each component, scaled as numpy.fft.fftn and ifftn. The output is
/// COMPLEX_DOUBLE for input in double precision, and COMPLEX_FLOAT for all other.
class INVENTOR_CUDA_API SoCudaFft : public SoCudaNode {
  SO_NODE_HEADER(SoCudaFft);

 public:
  enum Direction { FORWARD, INVERSE };

  static void initClass();
  SoCudaFft();

  SoSFNode input;
  SoSFEnum direction;
  SoSFBool centered;
  SoSFVec3i32 axes;

 protected:
  ~SoCudaFft() override = default;
  void compute(Evaluation& run) const override;
};
