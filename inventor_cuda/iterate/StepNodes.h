#pragma once

#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/SoCudaState.h>

#include <vector>

namespace inventor_cuda {

/// The nodes that make up an iteration's step, as the scene is now.
struct StepNodes {
  StepNodes() = default;
  /// Throws a FieldError if the fields do not make a step.
  explicit StepNodes(const SoCudaIterate& owner);

  bool operator==(const StepNodes&) const = default;

  const SoSFNode* field = nullptr;  ///< To blame.
  SoCudaState* state = nullptr;
  SoCudaNode* next = nullptr;
  /// Those that read the state, each after its inputs. The state is the first.
  std::vector<SoCudaNode*> repeated;
  /// Those that an iteration among them repeats.
  std::vector<SoCudaNode*> inner;
  /// What they all read besides, which is the same in every step.
  std::vector<SoCudaNode*> constants;
  bool readsOuterState = false;
};

}  // namespace inventor_cuda
