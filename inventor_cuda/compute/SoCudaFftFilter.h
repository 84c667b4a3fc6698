#pragma once

#include <Inventor/fields/SoSFFloat.h>
#include <inventor_cuda/SoCudaNode.h>

/// Filters each component by its radial frequency over the chosen axes.
/// It keeps the input's spectrum, so a new cutoff costs only the inverse transform.
class INVENTOR_CUDA_API SoCudaFftFilter : public SoCudaNode {
  SO_NODE_HEADER(SoCudaFftFilter);

 public:
  enum Mode { LOW_PASS, HIGH_PASS, BAND_PASS, BAND_STOP };
  enum Profile { GAUSSIAN, BUTTERWORTH, IDEAL };
  enum Boundary { REFLECT, NEAREST, WRAP, ZERO };
  enum Units { SAMPLES, WORLD };

  static void initClass();
  SoCudaFftFilter();

  SoSFNode input;
  SoSFEnum mode;
  SoSFEnum profile;
  SoSFFloat cutoff;
  SoSFFloat highCutoff;
  SoSFFloat order;
  SoSFVec3i32 axes;
  SoSFEnum boundary;
  SoSFEnum units;

 protected:
  ~SoCudaFftFilter() override = default;
  void compute(Evaluation& run) const override;
};
