#pragma once

#include <memory>

#include "interop/Recording.h"
#include "inventor_cuda/core/Evaluator.h"
#include "inventor_cuda/iterate/StepNodes.h"

namespace inventor_cuda {

/// An array, and the steps that change it.
///
/// A large array changes places with the memory of `next`. A small one is copied, so that every step has the same
/// addresses, and a GPU can replay its launches, which take longer to make than to run.
class Iteration {
 public:
  /// Whether the owner's step would give other results than the one that was last taken.
  bool differsFrom(const SoCudaIterate& owner) const;
  /// Takes the owner's step, and returns whether it differs.
  bool take(const SoCudaIterate& owner);

  void start(Context& context, const ConstArrayView& initial);

  /// A step that has changed runs once even for a count of 0, so that its mistakes show. If it throws, the array is
  /// that of the last whole step.
  void advance(std::int64_t count);

  ConstArrayView state() const { return {memory_.data(), layout_}; }
  /// Later steps leave it as it is.
  std::shared_ptr<const void> lendState() { return memory_.lend(); }
  Context& context() const { return *memory_.context(); }
  bool isIn(const Context& context) const { return memory_.context() == &context; }
  bool readsOuterState() const { return nodes_.readsOuterState; }
  std::int64_t stepCount() const { return stepCount_; }

 private:
  class Binding;
  struct Snapshot {
    FieldSnapshot fields;
    std::uint64_t invalidations = 0;  ///< As when a kernel's file has changed.
  };

  /// `inFull` also checks and notes the fields.
  void evaluate(bool inFull);
  void leaveLentMemory();
  /// Evaluates the step again on the wider array, unless the step is one for integers.
  void widenTo(ElementType type);
  void commit();
  void step(bool inFull);
  bool isSmall() const;
  bool canBeRecorded() const;
  /// Takes a step to see whether it only launches, and records another.
  void tryToRecord();

  StepNodes nodes_;
  std::array<SbUniqueId, 2> takenIds_{};  ///< Of `state` and `next`. Any change in the step changes one.
  std::vector<Snapshot> snapshots_;
  std::vector<std::uint64_t> constantVersions_;
  std::vector<std::uint64_t> versionsLeft_;  ///< Of the repeated nodes, when they last ran here.

  Buffer memory_;
  Buffer foreign_;  ///< For a `next` in another context.
  Layout layout_;
  std::int64_t stepCount_ = 0;
  std::unique_ptr<Recording> recording_;
  std::int64_t unchangedSteps_ = 0;
  bool isUnrecordable_ = false;
  bool needsIntegers_ = false;
};

}  // namespace inventor_cuda
