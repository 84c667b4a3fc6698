#pragma once

#include <Inventor/fields/SoSFFloat.h>
#include <inventor_cuda/SoCudaNode.h>

/// Filters each component by its radial frequency over the chosen axes, taking the data as periodic.
/// It keeps the input's spectrum, so a new cutoff costs only the inverse transform.
class INVENTOR_CUDA_API SoCudaFftFilter : public SoCudaNode {
  SO_NODE_HEADER(SoCudaFftFilter);

 public:
  enum Mode { LOW_PASS, HIGH_PASS, BAND_PASS, BAND_STOP };
  enum Profile { GAUSSIAN, BUTTERWORTH, IDEAL };

  static void initClass();
  SoCudaFftFilter();

  SoSFNode input;
  SoSFEnum mode;
  SoSFEnum profile;

  /// In cycles per sample, above 0 and at most 1. The Nyquist frequency of one axis is 0.5.
  SoSFFloat cutoff;

  /// The upper edge of a band, whose lower edge is `cutoff`.
  SoSFFloat highCutoff;

  /// Of the BUTTERWORTH profile. It need not be whole.
  SoSFFloat order;

  /// 1 for each of x, y and z that is filtered along.
  SoSFVec3i32 axes;

 protected:
  ~SoCudaFftFilter() override = default;
  void compute(Evaluation& run) const override;
};
