#pragma once

#include <Inventor/fields/SoSFVec3f.h>
#include <inventor_cuda/SoCudaNode.h>

/// Grey morphology with mirrored edges, as in scipy.ndimage, in the input's type. NaN is passed over.
class INVENTOR_CUDA_API SoCudaMorphology : public SoCudaNode {
  SO_NODE_HEADER(SoCudaMorphology);

 public:
  enum Operation { ERODE, DILATE, OPEN, CLOSE, TOP_HAT, BLACK_HAT, FILL_HOLES };
  enum Footprint { BALL, BOX };
  enum Units { SAMPLES, WORLD };

  static void initClass();
  SoCudaMorphology();

  SoSFNode input;
  SoSFEnum operation;
  SoSFEnum footprint;
  SoSFVec3f radius;
  SoSFEnum units;

 protected:
  ~SoCudaMorphology() override = default;
  void compute(Evaluation& run) const override;
};
