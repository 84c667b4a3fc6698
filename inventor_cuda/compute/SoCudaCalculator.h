#pragma once

#include <Inventor/fields/SoMFString.h>
#include <Inventor/fields/SoSFBool.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/SoCudaNode.h>

/// Works out an expression for each sample: on CUDA in one fused kernel, and on the CPU in vectorised blocks.
/// An expression is data, and safe whatever it says.
class INVENTOR_CUDA_API SoCudaCalculator : public SoCudaNode {
  SO_NODE_HEADER(SoCudaCalculator);

 public:
  enum Boundary { REFLECT, NEAREST, WRAP, ZERO };

  static void initClass();
  SoCudaCalculator();

  SoSFNode a;
  SoSFNode b;
  SoSFNode c;
  SoSFNode d;
  inventor_cuda::ExactFloat t;
  inventor_cuda::ExactFloat u;
  inventor_cuda::ExactFloat v;
  SoMFString expression;
  SoSFVec3i32 dimensions;
  SoSFEnum boundary;
  SoSFBool doublePrecision;

 protected:
  ~SoCudaCalculator() override = default;
  void compute(Evaluation& run) const override;
};
