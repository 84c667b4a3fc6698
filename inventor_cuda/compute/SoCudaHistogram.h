#pragma once

#include <inventor_cuda/SoCudaNode.h>

/// Counts all elements into equal bins, as numpy.histogram does. The counts are DOUBLE, and their matrix takes a bin to
/// its middle.
class INVENTOR_CUDA_API SoCudaHistogram : public SoCudaNode {
  SO_NODE_HEADER(SoCudaHistogram);

 public:
  static void initClass();
  SoCudaHistogram();

  SoSFNode input;
  SoSFInt32 bins;
  inventor_cuda::ExactVec2f range;

 protected:
  ~SoCudaHistogram() override = default;
  void compute(Evaluation& run) const override;
};
