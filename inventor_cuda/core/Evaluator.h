#pragma once

#include <Inventor/fields/SoSFNode.h>
#include <inventor_cuda/Fields.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <utility>

#include "interop/DeviceScope.h"
#include "inventor_cuda/core/Array.h"
#include "inventor_cuda/core/FieldSnapshot.h"
#include "inventor_cuda/core/RunTimes.h"
#include "inventor_cuda/core/SecondTry.h"

class SoCudaNode;
class SoNotList;

namespace inventor_cuda {

/// Its numbers may differ in each frame, and that is no news.
class DriftingError : public FieldError {
 public:
  using FieldError::FieldError;
};

/// Runs a function of an object's fields and inputs when its result is wanted and one of them has changed.
/// Compute nodes, shapes, textures and engines all get their caching, contexts and error reports from it.
class Evaluator {
 public:
  /// Without a `contextField`, work follows the first input.
  Evaluator(SoFieldContainer& owner, const SoSFNode* contextField, std::function<void()> compute);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator();

  static Evaluator& of(const SoCudaNode& node);
  /// The first that was made for any owner, or null.
  static Evaluator* find(const SoFieldContainer& owner);

  /// Returns whether there is a result. No exception leaves it.
  bool update();

  /// Whether this thread is inside some node's computation.
  static bool isComputing();
  /// Makes the next update() run, whatever the fields say.
  void invalidate() {
    isForced_ = true;
    ++invalidations_;
  }
  std::uint64_t invalidations() const { return invalidations_; }

  /// For an owner that depends on more than its fields and inputs. This is asked when those are unchanged.
  void alsoRunIf(std::function<bool()> isOutdated) { isOutdated_ = std::move(isOutdated); }

  /// Frees the result and the states, and makes the next update() run.
  void release();
  /// For an owner that holds more.
  void alsoRelease(std::function<void()> release) { release_ = std::move(release); }

  /// Runs at once, for an owner whose fields are those of its last update().
  void runAgain();
  /// As invalidate(), for a result that meant something only during an iteration, and tells of no change.
  void park() { isParked_ = true; }
  /// For an owner that fails and succeeds in turn.
  void postEachCauseOnce() { postsCauseOnce_ = true; }

  /// For the owner's notify(): tells whether this is a touch(), which also tries a failed owner again.
  bool noticeTouch(const SoNotList& list);

  /// While one lives, failures are kept and not posted, until their result is asked for in earnest.
  class Speculation {
   public:
    Speculation();
    Speculation(const Speculation&) = delete;
    Speculation& operator=(const Speculation&) = delete;
    ~Speculation();
  };

  /// Updates, and then runs a further step on the result. The owner fails if that step throws.
  template <class Step>
  bool use(const Step& step) {
    if (!update()) return false;
    try {
      step();
    } catch (const std::exception& error) {
      fail(error, std::exchange(hasStepFailed_, true));
    }
    return !hasFailed();
  }

  /// Until this is called, only the first step that fails is reported: a changing input would repeat it in every frame.
  void confirmSteps() { hasStepFailed_ = false; }

  bool hasFailed() const { return !error_.empty(); }
  const std::string& error() const { return error_; }
  bool failedUpstream() const { return hasFailed() && isErrorUpstream_; }
  const SoFieldContainer& owner() const { return *owner_; }

  /// Changes with every run and every failure.
  std::uint64_t version() const { return version_; }

  RunTimes& times() { return times_; }
  const RunTimes& times() const { return times_; }

  Array& result() { return result_; }
  Context& context();
  /// For `compute`: settles the context.
  void enter(std::shared_ptr<Context> context);

  /// For `compute`. An input stays valid until this evaluator's next update().
  Array& input(const SoSFNode& field);
  Array* optionalInput(const SoSFNode& field) { return field.getValue() ? &input(field) : nullptr; }
  /// That of an input which has as many samples.
  std::int64_t capacityFor(const Layout& layout) const;
  std::shared_ptr<void>& stateSlot(std::type_index type);

 private:
  struct Input {
    std::uint64_t version = 0;
    Array copy;  ///< Used only if the input is in another context.
    bool isRead = false;
    bool closesCycle = false;
  };

  static Evaluator* producerIn(const SoSFNode& field);
  bool inputsAreUnchanged(bool updatesThem);
  void refresh();
  void run();
  /// Drops the result, and posts the cause unless it is old news.
  void fail(const std::exception& error, bool isOldNews = false);
  void postKeptFailures();
  void dropResult();

  SoFieldContainer* owner_;
  const SoSFNode* contextField_;
  std::function<void()> compute_;
  std::function<bool()> isOutdated_;
  std::function<void()> release_;

  std::uint64_t checkedId_ = 0;
  FieldSnapshot snapshot_;
  std::map<const SoSFNode*, Input> inputs_;
  bool isForced_ = true;
  std::uint64_t invalidations_ = 0;
  bool isParked_ = false;
  bool isUpdating_ = false;

  std::shared_ptr<Context> context_;
  std::shared_ptr<Context> defaultContext_;  ///< Kept, so that a later choice of default moves no node.
  bool isContextSettled_ = false;
  std::optional<DeviceScope> deviceScope_;

  std::uint64_t version_ = 0;
  Array result_;
  std::map<std::type_index, std::shared_ptr<void>> states_;
  RunTimes times_;

  std::string error_;
  std::string postedError_;
  std::optional<SecondTry> secondTry_;
  const SoField* blamedField_ = nullptr;
  bool isErrorUpstream_ = false;
  bool isDeviceLost_ = false;
  bool postsCauseOnce_ = false;
  bool hasStepFailed_ = false;
  bool isErrorKept_ = false;       ///< Ours is still to be posted.
  bool mayHaveKeptError_ = false;  ///< Ours, or one upstream.
};

}  // namespace inventor_cuda
