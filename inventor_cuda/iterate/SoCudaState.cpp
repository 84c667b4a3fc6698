#include <inventor_cuda/SoCudaState.h>

#include "inventor_cuda/core/Evaluator.h"
#include "inventor_cuda/iterate/Iteration.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaState, SoCudaNode)

SoCudaState::SoCudaState() {
  SO_NODE_CONSTRUCTOR(SoCudaState);
  Evaluator::of(*this).postEachCauseOnce();
}

void SoCudaState::compute(Evaluation& run) const {
  if (!iteration_) {
    throw Error(
        "it is read outside its iteration. Only the nodes in the `next` of an SoCudaIterate that has it as its `state` "
        "can read it; for the result, read the SoCudaIterate");
  }
  Evaluator::of(*this).enter(iteration_->context().shared_from_this());
  run.adopt(iteration_->state());
}
