#pragma once

#include <inventor_cuda/SoCudaNode.h>

namespace inventor_cuda {
class StateBinding;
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
  friend class inventor_cuda::StateBinding;

  std::shared_ptr<const inventor_cuda::dataflow::Step> bound_;  ///< Only while an iteration describes its step.
};
