#pragma once

#include <inventor_cuda/SoCudaNode.h>

/// Reduces each component along an axis, which keeps length 1. NaN is skipped.
class INVENTOR_CUDA_API SoCudaReduce : public SoCudaNode {
  SO_NODE_HEADER(SoCudaReduce);

 public:
  /// MIN and MAX keep the type, and order complex numbers by magnitude. The others give DOUBLE for integers.
  /// STDDEV is the population's, and is real.
  enum Operation { SUM, MIN, MAX, MEAN, STDDEV };
  enum Axis { ALL, X, Y, Z };

  static void initClass();
  SoCudaReduce();

  SoSFNode input;
  SoSFEnum operation;
  SoSFEnum axis;

 protected:
  ~SoCudaReduce() override = default;
  void compute(Evaluation& run) const override;
};
