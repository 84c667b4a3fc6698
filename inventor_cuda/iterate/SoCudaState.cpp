#include <inventor_cuda/SoCudaState.h>

#include "inventor_cuda/core/Memo.h"

using namespace inventor_cuda;

SO_CUDA_NODE_SOURCE(SoCudaState, SoCudaNode)

SoCudaState::SoCudaState() { SO_NODE_CONSTRUCTOR(SoCudaState); }

void SoCudaState::compute(Evaluation& run) const {
  Memo::of(*this).readsBindings();
  if (!bound_) {
    throw Error(
        "it is read outside its iteration. Only the nodes in the `next` of an SoCudaIterate that has it as its `state` "
        "can read it; for the result, read the SoCudaIterate");
  }
  run.passOn(Operand(bound_));
}
