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

  /// In cycles per sample it is above 0 and at most 1, and the Nyquist frequency of one axis is 0.5.
  SoSFFloat cutoff;

  /// The upper edge of a band, whose lower edge is `cutoff`.
  SoSFFloat highCutoff;

  /// Of the BUTTERWORTH profile. It need not be whole.
  SoSFFloat order;

  /// 1 for each of x, y and z that is filtered along.
  SoSFVec3i32 axes;

  /// REFLECT mirrors the data at its edges, and WRAP takes it as periodic. The other two pad it, which costs more.
  SoSFEnum boundary;

  /// Of the cutoffs. WORLD is cycles per unit of the input's matrix: hertz along time, for instance.
  SoSFEnum units;

 protected:
  ~SoCudaFftFilter() override = default;
  void compute(Evaluation& run) const override;
};
