#include "inventor_cuda/iterate/StepNodes.h"

#include <algorithm>
#include <map>
#include <set>

#include "inventor_cuda/core/FieldList.h"
#include "inventor_cuda/core/NodeFields.h"

namespace inventor_cuda {
namespace {

using States = std::set<const SoNode*>;

std::vector<SoCudaNode*> inputsOf(const SoCudaNode& node) {
  std::vector<SoCudaNode*> inputs;
  for (const NamedField& named : fieldsOf(node)) {
    const auto* field = dynamic_cast<const SoSFNode*>(named.field);
    if (auto* input = field ? dynamic_cast<SoCudaNode*>(field->getValue()) : nullptr) inputs.push_back(input);
  }
  return inputs;
}

class Sorter {
 public:
  Sorter(const SoCudaIterate& owner, StepNodes& nodes) : owner_(&owner), nodes_(&nodes), sorted_{nodes.state} {
    nodes.repeated.push_back(nodes.state);
    sort(*nodes.next);
  }

 private:
  /// Those that the node reads, and that no iteration between it and them provides.
  const States& statesOf(const SoCudaNode& node) {
    if (&node == owner_)
      throw FieldError(owner_->next, "it reads the iteration's own result, which makes a cycle; read the state");
    const auto [entry, isNew] = states_.try_emplace(&node);
    if (!isNew) return entry->second;
    States found;
    if (dynamic_cast<const SoCudaState*>(&node)) found.insert(&node);
    for (const SoCudaNode* input : inputsOf(node)) found.merge(States(statesOf(*input)));
    if (const auto* nested = dynamic_cast<const SoCudaIterate*>(&node)) found.erase(nested->state.getValue());
    return entry->second = found;
  }

  void sort(SoCudaNode& node) {
    if (!sorted_.insert(&node).second) return;
    const States& states = statesOf(node);
    const bool isInner = std::ranges::any_of(states, [&](const SoNode* state) { return innerStates_.contains(state); });
    const bool isConstant = !isInner && !states.contains(nodes_->state);
    requireNoEngineOnState(node, isConstant);
    nodes_->readsOuterState |= isConstant && !states.empty();
    if (isConstant) return nodes_->constants.push_back(&node);
    if (const auto* nested = dynamic_cast<const SoCudaIterate*>(&node)) innerStates_.insert(nested->state.getValue());
    for (SoCudaNode* input : inputsOf(node)) sort(*input);
    (isInner ? nodes_->inner : nodes_->repeated).push_back(&node);
  }

  /// A step notifies nobody, so an engine would not follow it. Only an engine can lead from a constant to the state.
  void requireNoEngineOnState(const SoCudaNode& node, bool isConstant) const {
    const auto holdsState = [&](const SoField& field) {
      const auto* input = dynamic_cast<const SoSFNode*>(&field);
      return input && input->getValue() == nodes_->state && field.getContainer() != owner_;
    };
    for (const NamedField& named : fieldsOf(node)) {
      const bool isDriven = named.field->isConnected() && !dynamic_cast<const SoSFNode*>(named.field);
      if ((isDriven || isConstant) && dependsOn(*named.field, holdsState))
        throw FieldError(*named.field,
                         "an engine cannot follow the state from step to step; make an SoCudaReduce an input");
    }
  }

  const SoCudaIterate* owner_;
  StepNodes* nodes_;
  std::map<const SoCudaNode*, States> states_;
  std::set<const SoCudaNode*> sorted_;
  States innerStates_;
};

}  // namespace

StepNodes::StepNodes(const SoCudaIterate& owner)
    : field(&owner.next),
      state(settingsIn<SoCudaState>(owner.state)),
      next(dynamic_cast<SoCudaNode*>(owner.next.getValue())) {
  if (!state) throw FieldError(owner.state, "the field is empty, and needs an SoCudaState");
  if (!next) throw FieldError(owner.next, "it needs a compute node");
  const Sorter sorter(owner, *this);
}

}  // namespace inventor_cuda
