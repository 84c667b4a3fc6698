#pragma once

#include <inventor_cuda/SoCudaNode.h>

namespace inventor_cuda {
class Iteration;
}

/// Stands for the array of the step before, among the nodes in an SoCudaIterate's `next`. Anywhere else it fails.
class INVENTOR_CUDA_API SoCudaState : public SoCudaNode {
  SO_NODE_HEADER(SoCudaState);

 public:
  static void initClass();
  SoCudaState();

 protected:
  ~SoCudaState() override = default;
  void compute(Evaluation& run) const override;

 private:
  friend class inventor_cuda::Iteration;

  const inventor_cuda::Iteration* iteration_ = nullptr;  ///< Set only while that takes its steps.
};
