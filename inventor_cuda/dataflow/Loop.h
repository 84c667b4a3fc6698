#pragma once

#include <memory>
#include <vector>

#include "interop/Context.h"
#include "inventor_cuda/dataflow/Step.h"

namespace inventor_cuda::dataflow {

/// Copies its input, converted to the result's type.
struct Copy final : Operation {
  static auto values() { return std::tuple(); }
  Reach reach() const override { return Reach::none(); }
  void run(const Tile& tile) const override;
  std::shared_ptr<const Operation> coarser(const Dimensions& /*stride*/) const override {
    return std::make_shared<Copy>();
  }
};

/// The part of a graph that an iteration repeats.
struct LoopBody {
  LoopBody(StepPtr stateStep, StepPtr nextStep);

  StepPtr state;
  StepPtr next;
  /// The steps that depend on the state, each after its inputs.
  std::vector<StepPtr> repeated;
  /// The other inputs of the repeated steps. They are the same in every pass of the loop.
  std::vector<StepPtr> constants;
};

/// An array, and the steps that change it.
///
/// A large array swaps its memory with that of `next`. A small array is copied, so that every step uses the same
/// addresses and a GPU can replay the launches, which take longer to issue than to run.
class Loop {
 public:
  /// Converts the array to the layout's type.
  void start(Context& context, const ConstArrayView& array, const Layout& layout);

  /// `constants` are the values of `body->constants`. After an exception, the array is that of the last complete step.
  void advance(const std::shared_ptr<const LoopBody>& body, const std::vector<Part>& constants, std::int64_t count);

  /// Null before the start.
  const std::shared_ptr<Array>& state() const { return state_; }
  std::int64_t stepCount() const { return stepCount_; }

 private:
  /// The memory of a repeated step. It is kept when the fields of the step's node change.
  struct Slot {
    Array result;
    Workspace workspace;
  };
  struct Call {
    const Step* step;
    Slot* slot;
    std::vector<const Part*> inputs;
    Part* output;
  };

  void take(const std::shared_ptr<const LoopBody>& body);
  void launchStep(bool isTimed);
  void commit();
  bool isSmall() const;
  /// Runs one step to see whether it only launches kernels. If so, records the next step for replay.
  void tryToRecord();

  std::shared_ptr<Array> state_;
  std::int64_t stepCount_ = 0;

  std::shared_ptr<const LoopBody> body_;
  std::map<std::pair<std::shared_ptr<NodeState>, const Context*>, Slot> slots_;
  std::map<Key, Part> values_;
  std::vector<Call> calls_;

  std::unique_ptr<Recording> recording_;
  std::vector<const void*> recordedAddresses_;
  std::int64_t unchangedSteps_ = 0;
  bool isUnrecordable_ = false;
};

}  // namespace inventor_cuda::dataflow
