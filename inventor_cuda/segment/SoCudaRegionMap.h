#pragma once

#include <inventor_cuda/SoCudaNode.h>

/// Gives each sample an expression of its region's row in the table of SoCudaRegions, to select or to colour regions.
class INVENTOR_CUDA_API SoCudaRegionMap : public SoCudaNode {
  SO_NODE_HEADER(SoCudaRegionMap);

 public:
  static void initClass();
  SoCudaRegionMap();

  SoSFNode labels;
  SoSFNode values;
  SoSFString expression;

 protected:
  ~SoCudaRegionMap() override = default;
  void compute(Evaluation& run) const override;
};
