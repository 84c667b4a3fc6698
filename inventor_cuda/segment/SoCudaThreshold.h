#pragma once

#include <Inventor/fields/SoSFBool.h>
#include <inventor_cuda/SoCudaNode.h>

/// A UINT8 mask of the samples above a level, or of those up to it. NaN is in neither.
class INVENTOR_CUDA_API SoCudaThreshold : public SoCudaNode {
  SO_NODE_HEADER(SoCudaThreshold);

 public:
  enum Method { OTSU, TRIANGLE, LI };

  static void initClass();
  SoCudaThreshold();

  SoSFNode input;
  SoSFEnum method;
  inventor_cuda::ExactFloat level;
  SoSFBool below;

  /// `level` if that is set, and otherwise the level that `method` finds. Nothing if the node has failed.
  std::optional<double> getLevel();

 protected:
  ~SoCudaThreshold() override = default;
  void compute(Evaluation& run) const override;
};
