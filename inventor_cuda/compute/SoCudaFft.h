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

  /// Puts frequency zero in the middle, as fftshift does. A centred inverse undoes that first.
  SoSFBool centered;

  /// 1 for each of x, y and z that is transformed.
  SoSFVec3i32 axes;

 protected:
  ~SoCudaFft() override = default;
  void compute(Evaluation& run) const override;
};
