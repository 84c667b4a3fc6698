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
  /// Without a `contextField`, work follows the first input. `release` frees what the owner holds besides.
  Memo(SoFieldContainer& owner, const SoSFNode* contextField, std::function<void()> function,
       std::function<void()> release = {});
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;
  ~Memo();

  static Memo& of(const SoCudaNode& node);
  /// The first that was made for any owner, or null.
  static Memo* find(const SoFieldContainer& owner);
  /// Whether this thread is inside some node's computation.
  static bool isComputing();
  /// For an iteration that binds or unbinds its state: what has read a state looks at its inputs again.
  static void noticeBinding();
  /// Of the changes that Coin notifies nobody of.
  static std::uint64_t silentChangeCount();
  /// For when the budget has changed.
  static void retryFailures();

  /// As SoCuda::Preview. Returns whether an outcome since the last call was a preview.
  static bool allowPreviews(bool allows);

  /// Returns whether there is a result. No exception leaves it.
  bool update();
  /// Updates, and then does further work on the result. The owner fails if that throws.
  bool use(const std::function<void()>& work);
  /// Until this is called, only the first use that fails is reported: a changing input would repeat it in every frame.
  void confirmUses() { hasUseFailed_ = false; }

  /// Makes the next update() call the function, and keeps its step from being taken for an earlier one.
  void invalidate();
  /// For the owner's notify(): tells whether this is a touch(), which also tries a failed owner again.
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
  RunTimes& times() const { return site_->times; }
  const std::shared_ptr<dataflow::Site>& site() const { return site_; }

  /// A node's whole array, which stays until its step changes. For use().
  Array& keptResult();

  /// A node's step on a coarse grid, or null if that is not worth having.
  dataflow::StepPtr preview();
  dataflow::Pyramid& pyramid();
  dataflow::StepPtr survey() { return pyramid().surveyOf(step_); }

  // The rest is for the function.

  Context& context();
  /// In this owner's context, which the first input settles.
  dataflow::StepPtr describe(const SoSFNode& field);
  /// For a shape that has described the field: its preview while those are allowed, and else that step.
  dataflow::StepPtr toDraw(const SoSFNode& field, const dataflow::StepPtr& step);
  /// Puts what `make` derives from a field's input in the place of that input. `make` gets a site for it.
  dataflow::StepPtr derive(const SoSFNode& field,
                           const std::function<dataflow::StepPtr(std::shared_ptr<dataflow::Site>)>& make);
  /// Computes it. It stays valid until this memo's next update().
  Array& input(const SoSFNode& field, const dataflow::StepPtr& step);
  Array& input(const SoSFNode& field) { return input(field, describe(field)); }
  Array& inputToDraw(const SoSFNode& field) { return input(field, toDraw(field, describe(field))); }
  Array* optionalInput(const SoSFNode& field) { return field.getValue() ? &input(field) : nullptr; }
  /// It is cleared after a failure and in a new context.
  dataflow::Workspace& states();

  /// A step with this node's site, context and own fields. It becomes the result.
  dataflow::Step& apply(std::shared_ptr<const dataflow::Operation> operation, dataflow::Key values,
                        std::vector<dataflow::StepPtr> inputs, const Layout& layout);
  /// The step that apply() has just made, which nothing else has seen yet.
  dataflow::Step& applied() { return const_cast<dataflow::Step&>(*step_); }
  /// Makes it the result, or a copy of it if the node's own fields change its layout.
  void passOn(dataflow::StepPtr step);
  /// For a node that computes its whole result at once.
  Array& ownResult();
  /// Ends such a node's function. `again` is what an iteration runs in its place.
  void finishOwnResult(std::shared_ptr<const dataflow::Operation> again, std::vector<dataflow::StepPtr> inputs);
  /// The field to name if the result does not fit.
  void blameForSize(const SoField& field) { sizeField_ = &field; }
  /// The function also reads what is no input, and is called whenever anything may have changed.
  void readsBindings() { readsBindings_ = true; }

 private:
  /// A result that somebody reads through a bare pointer. Its node empties this when it moves on, so that the memory
  /// is free for its next result.
  struct Pin {
    std::shared_ptr<Array> array;
  };
  /// A copy in this context, and then up to two that the function derives, such as a resampling.
  struct Derived {
    std::shared_ptr<dataflow::Site> site;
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
                           const std::function<dataflow::StepPtr(std::shared_ptr<dataflow::Site>)>& make);
  std::shared_ptr<Pin> pin();
  Layout withOwnFields(const Layout& layout) const;
  void setStep(dataflow::StepPtr step);

  void noticeSuccess();
  /// For the exception that is being handled.
  void noticeException(bool isOldNews);
  void fail(const std::exception& error, bool isOldNews);
  void dropResult();

  SoFieldContainer* owner_;
  const SoSFNode* contextField_;
  std::function<void()> function_;
  std::function<void()> release_;
  std::shared_ptr<dataflow::Cache> cache_ = dataflow::Cache::shared();
  std::shared_ptr<dataflow::Site> site_;

  // What the outcome is of.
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
  std::optional<DeviceScope> deviceScope_;   ///< Once the function has settled the context.
  dataflow::Workspace states_;
  std::optional<dataflow::Pyramid> pyramid_;
  /// A stop drops the states, and should not cost the passes that were finished.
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
  std::optional<dataflow::Key> failedKey_;  ///< If the last failure was that of a run.
  FailureHistory history_;
  bool hasUseFailed_ = false;
};

}  // namespace inventor_cuda
