#pragma once

#include <Inventor/fields/SoSFFloat.h>
#include <inventor_cuda/SoCudaNode.h>

/// The basins of a landscape, as UINT32 labels. With only a mask, it splits objects that touch.
class INVENTOR_CUDA_API SoCudaWatershed : public SoCudaNode {
  SO_NODE_HEADER(SoCudaWatershed);

 public:
  enum Connectivity { FACE, EDGE, CORNER };
  enum Units { SAMPLES, WORLD };

  static void initClass();
  SoCudaWatershed();

  SoSFNode input;
  SoSFNode seeds;
  SoSFNode mask;
  SoSFFloat depth;
  SoSFEnum connectivity;
  SoSFEnum units;

 protected:
  ~SoCudaWatershed() override = default;
  void compute(Evaluation& run) const override;
};
