#pragma once

#include <Inventor/fields/SoSFNode.h>

#include <functional>
#include <map>
#include <memory>

#include "interop/DeviceScope.h"
#include "inventor_cuda/core/Failure.h"
#include "inventor_cuda/core/FieldSnapshot.h"
#include "inventor_cuda/dataflow/Pyramid.h"
#include "inventor_cuda/dataflow/Request.h"
#include "inventor_cuda/dataflow/Stored.h"

class SoCudaNode;
class SoNotList;

namespace inventor_cuda {

/// Remembers the outcome of a function of an object's fields and inputs, and calls it again when one of them has
/// changed. A compute node's function gives a step of the dataflow; those of shapes and engines read arrays.
class Memo {
 public:
  /// Without a `contextField`, work runs in the first input's context. `release` frees whatever else the owner holds.
  Memo(SoFieldContainer& owner, const SoSFNode* contextField, std::function<void()> function,
       std::function<void()> release = {});
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;
  ~Memo();

  static Memo& of(const SoCudaNode& node);
  /// The first memo that was made for `owner`, or null.
  static Memo* find(const SoFieldContainer& owner);
  /// Whether this thread is inside some node's computation.
  static bool isComputing();
  /// Called when an iteration binds or unbinds its state. Memos that have read a state then check their inputs again.
  static void noticeBinding();
  /// The number of changes so far for which Coin has sent no notification.
  static std::uint64_t silentChangeCount();
  /// Makes failed nodes run again, for when the budget has changed.
  static void retryFailures();

  /// As SoCuda::Preview. Returns whether an outcome since the last call was a preview.
  static bool allowPreviews(bool allows);

  /// Calls the function if anything has changed, and returns whether there is a result. Never throws.
  bool update();
  /// Updates, and then runs `work` on the result. If `work` throws, the owner fails.
  bool use(const std::function<void()>& work);
  /// Until this is called, only the first failed use() is reported: a changing input would repeat it in every frame.
  void confirmUses() { hasUseFailed_ = false; }

  /// Makes the next update() call the function, and gives the new step a key that no earlier step has.
  void invalidate();
  /// For the owner's notify(): returns whether this is a touch(). A touch() also makes a failed owner run again.
  bool noticeTouch(const SoNotList& list);
  /// Frees the result and the states.
  void release();

  /// A node that is only too large to be held has both a failure and a step.
  const std::shared_ptr<const Failure>& failure() const { return failure_; }
  const dataflow::StepPtr& step() const { return step_; }
  bool isPreview() const { return isPreview_; }
  SoFieldContainer& owner() const { return *owner_; }
  std::optional<NodeError> error() {
    update();
    return failure_ ? std::optional<NodeError>(*failure_) : std::nullopt;
  }
  /// Changes with every new result and every failure.
  std::uint64_t version() const { return version_; }
  RunTimes& times() const { return nodeState_->times; }
  const std::shared_ptr<dataflow::NodeState>& nodeState() const { return nodeState_; }

  /// A node's whole array, which is kept until its step changes. Call this within use().
  Array& keptResult();

  /// A node's step on a coarse grid, or null if a preview would save too little.
  dataflow::StepPtr preview();
  dataflow::Pyramid& pyramid();
  dataflow::StepPtr survey() { return pyramid().surveyOf(step_); }

  // The remaining methods are for the memo's function to call.

  Context& context();
  /// The step of the field's node, moved into this owner's context. The first input decides that context.
  dataflow::StepPtr describe(const SoSFNode& field);
  /// For a shape that has described the field: the step's preview while previews are allowed, and otherwise `step`.
  dataflow::StepPtr toDraw(const SoSFNode& field, const dataflow::StepPtr& step);
  /// Makes a step that replaces a field's input, such as a resampling of it. `make` gets a node state for the new step.
  dataflow::StepPtr derive(const SoSFNode& field,
                           const std::function<dataflow::StepPtr(std::shared_ptr<dataflow::NodeState>)>& make);
  /// Computes the step whole. The array stays valid until this memo's next update().
  Array& input(const SoSFNode& field, const dataflow::StepPtr& step);
  Array& input(const SoSFNode& field) { return input(field, describe(field)); }
  Array& inputToDraw(const SoSFNode& field) { return input(field, toDraw(field, describe(field))); }
  Array* optionalInput(const SoSFNode& field) { return field.getValue() ? &input(field) : nullptr; }
  /// The states are cleared after a failure and in a new context.
  dataflow::Workspace& states();

  /// A step with this node's node state, context and own fields. It becomes the result.
  dataflow::Step& apply(std::shared_ptr<const dataflow::Operation> operation, dataflow::Key values,
                        std::vector<dataflow::StepPtr> inputs, const Layout& layout);
  /// The step that apply() has just made, which nothing else has seen yet.
  dataflow::Step& applied() { return const_cast<dataflow::Step&>(*step_); }
  /// Makes `step` the result, or a copy of it if the node's own fields change its layout.
  void passOn(dataflow::StepPtr step);
  /// For a node that computes its whole result at once.
  Array& ownResult();
  /// Ends the function of a node that has used ownResult(). An iteration runs `again` in the node's place.
  void finishOwnResult(std::shared_ptr<const dataflow::Operation> again, std::vector<dataflow::StepPtr> inputs);
  /// The field to name if the result does not fit.
  void blameForSize(const SoField& field) { sizeField_ = &field; }
  /// For a function that also reads something that is not an input, such as an iteration's state. It is then called
  /// whenever anything may have changed.
  void readsBindings() { readsBindings_ = true; }

 private:
  /// A result that a reader uses through a bare pointer. The producing node empties the pin when its step changes, so
  /// that the memory is free for its next result.
  struct Pin {
    std::shared_ptr<Array> array;
  };
  /// A step made from an input: first its copy in this context, then up to two from derive(), such as a resampling.
  struct Derived {
    std::shared_ptr<dataflow::NodeState> nodeState;
    std::unique_ptr<dataflow::Cache::Claim> claim;
    bool isUsed = false;
  };
  struct Input {
    dataflow::StepPtr step;
    std::shared_ptr<const Failure> failure;
    std::array<Derived, 3> derived;
    std::array<std::shared_ptr<Pin>, 2> pins;
    dataflow::Key lastDrawnInFull;
    bool isRead = false;
    bool closesCycle = false;
  };

  static Memo* producerIn(const SoSFNode& field);
  bool isCurrent();
  void call();
  void enter(std::shared_ptr<Context> context);
  dataflow::StepPtr derive(Derived& derived,
                           const std::function<dataflow::StepPtr(std::shared_ptr<dataflow::NodeState>)>& make);
  std::shared_ptr<Pin> pin();
  Layout withOwnFields(const Layout& layout) const;
  void setStep(dataflow::StepPtr step);

  void noticeSuccess();
  /// Records the exception that is being handled. Call it inside a catch block.
  void noticeException(bool isOldNews);
  void fail(const std::exception& error, bool isOldNews);
  void dropResult();

  SoFieldContainer* owner_;
  const SoSFNode* contextField_;
  std::function<void()> function_;
  std::function<void()> release_;
  std::shared_ptr<dataflow::Cache> cache_ = dataflow::Cache::shared();
  std::shared_ptr<dataflow::NodeState> nodeState_;

  // What the outcome was computed from.
  FieldSnapshot snapshot_;
  std::map<const SoSFNode*, Input> inputs_;
  std::array<std::uint64_t, 3> checkedAt_{};
  std::optional<dataflow::Key> salt_;
  dataflow::Key identity_;
  bool isForced_ = true;
  bool isUpdating_ = false;
  bool isPreview_ = false;
  bool readsBindings_ = false;
  bool readsState_ = false;

  std::shared_ptr<Context> context_;
  std::shared_ptr<Context> defaultContext_;  ///< Kept, so that a later choice of default moves no node.
  std::optional<DeviceScope> deviceScope_;   ///< Set once the function has decided the context.
  dataflow::Workspace states_;
  std::optional<dataflow::Pyramid> pyramid_;
  /// Keeps finished temporary files across a stop, which drops the states that own them.
  std::vector<dataflow::Stored::File> filesAtStop_;

  // The outcome.
  std::uint64_t version_ = 0;
  dataflow::StepPtr step_;
  std::unique_ptr<dataflow::Cache::Claim> claim_;
  std::weak_ptr<Pin> pin_;
  std::shared_ptr<Pin> keptPin_;
  std::shared_ptr<Array> ownResult_;
  const SoField* sizeField_ = nullptr;
  std::shared_ptr<const Failure> failure_;
  std::optional<dataflow::Key> failedKey_;  ///< The step's key, if the last failure came while it ran.
  FailureHistory history_;
  bool hasUseFailed_ = false;
};

}  // namespace inventor_cuda
