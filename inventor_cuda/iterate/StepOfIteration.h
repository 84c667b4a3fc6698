#pragma once

#include <inventor_cuda/SoCudaIterate.h>

#include "inventor_cuda/dataflow/Loop.h"

namespace inventor_cuda {

/// Describes the nodes in an iteration's `next`, with its state bound to an array like `initial`.
class StepOfIteration {
 public:
  /// Returns the previous body if nothing has changed. Throws a FieldError if the fields make no valid step.
  const std::shared_ptr<const dataflow::LoopBody>& describe(const SoCudaIterate& owner,
                                                            const dataflow::StepPtr& initial,
                                                            const std::shared_ptr<Context>& context);

 private:
  std::shared_ptr<const dataflow::LoopBody> bodyFor(const SoCudaIterate& owner, const dataflow::StepPtr& initial,
                                                    const std::shared_ptr<Context>& context, ElementType type);

  std::shared_ptr<const dataflow::LoopBody> body_;
  dataflow::StepPtr nextInItsContext_;
  dataflow::Key describedIn_;
  SbUniqueId checkedId_ = 0;  ///< The id of `next` when it was last checked.
  const std::shared_ptr<dataflow::NodeState> nodeState_ = std::make_shared<dataflow::NodeState>(nullptr, false);
  const dataflow::Key identity_ = dataflow::Key::unique();
};

}  // namespace inventor_cuda
