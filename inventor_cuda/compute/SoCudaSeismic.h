#pragma once

#include <inventor_cuda/SoCudaNode.h>

/// An attribute of the analytic signal of each trace, which scipy.signal.hilbert gives.
class INVENTOR_CUDA_API SoCudaSeismic : public SoCudaNode {
  SO_NODE_HEADER(SoCudaSeismic);

 public:
  /// HILBERT is the imaginary part, ENVELOPE the magnitude, and PHASE the angle in radians. FREQUENCY is the
  /// phase's slope in cycles per unit of the world, so in hertz for a SEG-Y file.
  enum Attribute { HILBERT, ENVELOPE, PHASE, FREQUENCY };
  enum Axis { X, Y, Z };

  static void initClass();
  SoCudaSeismic();

  SoSFNode input;
  SoSFEnum attribute;
  SoSFEnum axis;

 protected:
  ~SoCudaSeismic() override = default;
  void compute(Evaluation& run) const override;
};
