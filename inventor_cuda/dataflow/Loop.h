#pragma once

#include <memory>
#include <vector>

#include "interop/Context.h"
#include "inventor_cuda/dataflow/Step.h"

namespace inventor_cuda::dataflow {

/// Gives its input in the type of its result.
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
  /// Those that read the state, each after its inputs.
  std::vector<StepPtr> repeated;
  /// What they read besides, which is the same in every step.
  std::vector<StepPtr> constants;
};

/// An array, and the steps that change it.
///
/// A large array changes places with the memory of `next`. A small one is copied, so that every step has the same
/// addresses, and a GPU can replay its launches, which take longer to make than to run.
class Loop {
 public:
  /// Converts the array to the layout's type.
  void start(Context& context, const ConstArrayView& array, const Layout& layout);

  /// `constants` are the values of the body's. If it throws, the array is that of the last whole step.
  void advance(const std::shared_ptr<const LoopBody>& body, const std::vector<Part>& constants, std::int64_t count);

  /// Null before the start.
  const std::shared_ptr<Array>& state() const { return state_; }
  std::int64_t stepCount() const { return stepCount_; }

 private:
  /// What a repeated step keeps. It stays while the step's fields change.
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
  /// Takes a step to see whether it only launches, and records another.
  void tryToRecord();

  std::shared_ptr<Array> state_;
  std::int64_t stepCount_ = 0;

  std::shared_ptr<const LoopBody> body_;
  std::map<std::pair<std::shared_ptr<Site>, const Context*>, Slot> slots_;
  std::map<Key, Part> values_;
  std::vector<Call> calls_;

  std::unique_ptr<Recording> recording_;
  std::vector<const void*> recordedAddresses_;
  std::int64_t unchangedSteps_ = 0;
  bool isUnrecordable_ = false;
};

}  // namespace inventor_cuda::dataflow
