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

  /// Their axes of length 1 stretch to the result's size.
  SoSFNode a;
  SoSFNode b;
  SoSFNode c;
  SoSFNode d;

  /// Changing these compiles nothing.
  inventor_cuda::ExactFloat t;
  inventor_cuda::ExactFloat u;
  inventor_cuda::ExactFloat v;

  /// One for each component of the result, or one for all, as in "m = (a(-1) + a(1)) / 2; abs(a - m)".
  SoMFString expression;

  /// Of the result. 0 0 0 takes them from the inputs.
  SoSFVec3i32 dimensions;

  /// For neighbours and sample().
  SoSFEnum boundary;

  /// Gives a result in double precision, as an input in double precision does.
  SoSFBool doublePrecision;

 protected:
  ~SoCudaCalculator() override = default;
  void compute(Evaluation& run) const override;
};
