#pragma once

#include <Inventor/fields/SoSFFloat.h>
#include <Inventor/fields/SoSFInt32.h>
#include <inventor_cuda/SoCudaNode.h>

/// Smooths each component, and keeps its edges. NaN stays where it is.
class INVENTOR_CUDA_API SoCudaDenoise : public SoCudaNode {
  SO_NODE_HEADER(SoCudaDenoise);

 public:
  enum Method { NON_LOCAL_MEANS, TOTAL_VARIATION };

  static void initClass();
  SoCudaDenoise();

  SoSFNode input;
  SoSFEnum method;
  SoSFFloat strength;
  SoSFInt32 iterations;

  /// For each component, `strength` if that is set, and otherwise the strength that follows from the component's noise.
  /// Empty if the node has failed.
  std::vector<double> getStrengths();

 protected:
  ~SoCudaDenoise() override = default;
  void compute(Evaluation& run) const override;
};
