#pragma once

#include <Inventor/fields/SoSFInt32.h>
#include <Inventor/fields/SoSFVec3f.h>
#include <inventor_cuda/SoCudaNode.h>

/// Richardson-Lucy deconvolution of each component, with mirrored edges and the point spread function scaled to sum 1.
/// It starts from the input. Negative samples count as 0, and NaN stays where it is.
class INVENTOR_CUDA_API SoCudaDeconvolve : public SoCudaNode {
  SO_NODE_HEADER(SoCudaDeconvolve);

 public:
  enum Units { SAMPLES, WORLD };

  static void initClass();
  SoCudaDeconvolve();

  SoSFNode input;
  SoSFNode psf;
  SoSFVec3f sigma;
  SoSFEnum units;
  SoSFInt32 iterations;

 protected:
  ~SoCudaDeconvolve() override = default;
  void compute(Evaluation& run) const override;
};
