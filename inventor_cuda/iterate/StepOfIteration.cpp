#include "inventor_cuda/iterate/StepOfIteration.h"

#include <fmt/format.h>
#include <inventor_cuda/SoCudaKernel.h>
#include <inventor_cuda/SoCudaState.h>

#include <algorithm>

#include "interop/Text.h"
#include "interop/Watch.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Memo.h"

namespace inventor_cuda {

using dataflow::LoopBody;
using dataflow::StepPtr;

/// While this object lives, the state can be read. The iteration reports the failures that happen meanwhile.
class StateBinding {
 public:
  StateBinding(SoCudaState& state, StepPtr step, const SoField& blamed) : state_(&state) {
    if (state.bound_)
      throw FieldError(blamed, fmt::format("{} is the state of an iteration around this one too", describe(state)));
    state.bound_ = std::move(step);
    Memo::noticeBinding();
  }
  StateBinding(const StateBinding&) = delete;
  StateBinding& operator=(const StateBinding&) = delete;
  ~StateBinding() {
    state_->bound_.reset();
    Memo::noticeBinding();
  }

 private:
  SoCudaState* state_;
  DeferredReports deferred_;
};

namespace {

/// The state's type that can hold a step's result. A floating type stays, and takes a complex result's real part.
ElementType typeToHold(ElementType state, ElementType next) {
  if (!isInteger(state) || next == state) return state;
  const ElementType real = realTypeFor(state) == ElementType::DOUBLE ? ElementType::DOUBLE : realTypeFor(next);
  if (!isInteger(next)) return real;
  const auto holds = [](ElementType wide, ElementType narrow) {
    const auto isSigned = [](ElementType type) { return static_cast<int>(type) % 2 == 1; };
    return sizeOf(wide) > sizeOf(narrow) && (isSigned(wide) || !isSigned(narrow));
  };
  return holds(state, next) ? state : holds(next, state) ? next : real;
}

/// A step notifies nobody, so an engine would not follow it.
void requireNoCycleOrEngine(const SoCudaIterate& owner) {
  const auto holds = [](const SoField& field, const SoNode* node) {
    const auto* input = dynamic_cast<const SoSFNode*>(&field);
    return input && input->getValue() == node;
  };
  const auto holdsState = [&](const SoField& field) {
    return holds(field, owner.state.getValue()) && field.getContainer() != &owner;
  };
  dependsOn(owner.next, [&](const SoField& field) {
    if (holds(field, &owner) && dynamic_cast<const SoCudaNode*>(field.getContainer()))
      throw FieldError(owner.next, "it reads the iteration's own result, which makes a cycle; read the state");
    if (field.isConnected() && !dynamic_cast<const SoSFNode*>(&field) && dependsOn(field, holdsState))
      throw FieldError(field, "an engine cannot follow the state from step to step; make an SoCudaReduce an input");
    return false;
  });
}

bool hasKernel(const LoopBody& body) {
  return std::ranges::any_of(body.repeated, [](const StepPtr& step) {
    const auto* memo = static_cast<const Memo*>(step->nodeState->owner);
    return memo && dynamic_cast<const SoCudaKernel*>(&memo->owner());
  });
}

}  // namespace

std::shared_ptr<const LoopBody> StepOfIteration::bodyFor(const SoCudaIterate& owner, const StepPtr& initial,
                                                         const std::shared_ptr<Context>& context, ElementType type) {
  const Layout& first = initial->layout;
  const Layout layout = isInteger(type) || type == first.type ? first.as(type) : first.asFloating().as(type);
  const auto made =
      dataflow::Step::of(std::make_shared<dataflow::Copy>(), identity_, {initial}, layout, context, nodeState_);
  made->readsState = true;
  made->isRepeatable = false;
  made->capacity = 0;
  const StepPtr state =
      body_ && body_->state->key == made->key && body_->state->inputs[0] == initial ? body_->state : made;

  auto& node = static_cast<SoCudaNode&>(*owner.next.getValue());
  Memo& memo = Memo::of(node);
  const StateBinding binding(*settingsIn<SoCudaState>(owner.state), state, owner.next);
  if (!memo.update()) {
    if (!memo.failure()) throw Stopped();
    throw DriftingError(owner.next, memo.failure()->text());
  }
  const StepPtr next = memo.step();
  if (body_ && state == body_->state && next == nextInItsContext_) return body_;
  if (next->layout.dimensions != layout.dimensions || next->layout.components != layout.components) {
    const auto shapeOf = [](const Layout& of) {
      return fmt::format("{} with {}{}", toText(of.dimensions), of.components,
                         of.components == 1 ? " component" : " components");
    };
    throw FieldError(owner.next, fmt::format("{} is {}, and must be as initial is: {}", inventor_cuda::describe(node),
                                             shapeOf(next->layout), shapeOf(layout)));
  }
  const bool isHere = next->context == context || (next->context->isHost() && context->isHost());
  return std::make_shared<LoopBody>(state, isHere ? next : dataflow::Step::movedTo(context, next, nodeState_));
}

const std::shared_ptr<const LoopBody>& StepOfIteration::describe(const SoCudaIterate& owner, const StepPtr& initial,
                                                                 const std::shared_ptr<Context>& context) {
  if (!settingsIn<SoCudaState>(owner.state))
    throw FieldError(owner.state, "the field is empty, and needs an SoCudaState");
  const auto* next = dynamic_cast<const SoCudaNode*>(owner.next.getValue());
  if (!next) throw FieldError(owner.next, "it needs a compute node");
  if (next->getNodeId() != checkedId_) requireNoCycleOrEngine(owner);
  checkedId_ = next->getNodeId();

  // A frame that only takes further steps should cost no more than their launches.
  const auto situation = [&] {
    return dataflow::Key().add(checkedId_, owner.state.getValue(), initial.get(), context.get(),
                               Memo::silentChangeCount());
  };
  if (std::exchange(describedIn_, {}) == situation() &&
      std::ranges::none_of(body_->constants, &dataflow::Step::readsState)) {
    describedIn_ = situation();
    return body_;
  }

  const auto settle = [&](ElementType type) {
    std::shared_ptr<const LoopBody> body = bodyFor(owner, initial, context, type);
    for (ElementType wider{}; (wider = typeToHold(type, body->next->layout.type)) != type; type = wider) {
      // A kernel has 32-bit integers as `int`, whose operators do other things than a double's.
      if (body == body_ || (sizeOf(type) == 4 && hasKernel(*body))) break;
      try {
        body = bodyFor(owner, initial, context, wider);
      } catch (const DriftingError&) {
        // The step accepts only integers, such as a kernel that reads them through a pointer.
        return bodyFor(owner, initial, context, type);
      }
    }
    return body;
  };
  // The type that the last step needed is tried first, so that an unchanged step is described only once.
  const bool isWidened =
      body_ && body_->state->inputs[0]->key == initial->key && body_->state->layout.type != initial->layout.type;
  std::shared_ptr<const LoopBody> body;
  try {
    if (isWidened) body = settle(body_->state->layout.type);
  } catch (const DriftingError&) {
    body.reset();
  }
  if (!body || (body->next->key != body_->next->key && owner.restartOnChange.getValue()))
    body = settle(initial->layout.type);
  nextInItsContext_ = Memo::of(*next).step();
  describedIn_ = situation();
  return body_ = body;
}

}  // namespace inventor_cuda
