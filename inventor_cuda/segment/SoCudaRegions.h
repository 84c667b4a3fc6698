#pragma once

#include <inventor_cuda/SoCudaNode.h>

/// A table with a row for each label that occurs: its size, place and shape, and the statistics of its values.
class INVENTOR_CUDA_API SoCudaRegions : public SoCudaNode {
  SO_NODE_HEADER(SoCudaRegions);

 public:
  static void initClass();
  SoCudaRegions();

  SoSFNode labels;
  SoSFNode values;

 protected:
  ~SoCudaRegions() override = default;
  void compute(Evaluation& run) const override;
};
