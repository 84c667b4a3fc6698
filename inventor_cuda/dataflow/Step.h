#pragma once

#include <inventor_cuda/Operation.h>

#include <exception>
#include <memory>
#include <optional>

#include "interop/Stopwatch.h"
#include "inventor_cuda/dataflow/Array.h"

namespace inventor_cuda {

/// What an object's last run took, and its last drawing. While timing is off, it touches no stream.
class RunTimes {
 public:
  static void enable(bool isOn) { isOn_ = isOn; }
  static bool isOn() { return isOn_; }

  void reset() { running_.reset(); }
  /// Inputs run in the middle of a function of them, so only what follows the last of them counts.
  void countFromHere(Context& context) {
    if (isOn_) running_.start(context);
  }
  void stop() { running_.stop(); }

  /// For a tile, or the part of a run that was left until OpenGL's memory is at hand.
  template <class Work>
  void addToRun(Context& context, const Work& work) {
    time(running_, context, work);
  }

  template <class Work>
  void timeDrawing(Context& context, const Work& work) {
    drawing_.reset();
    time(drawing_, context, work);
  }

  std::optional<double> milliseconds() const {
    const std::optional<double> running = running_.milliseconds();
    return running ? std::optional(*running + drawing_.milliseconds().value_or(0)) : std::nullopt;
  }

 private:
  template <class Work>
  static void time(Stopwatch& stopwatch, Context& context, const Work& work) {
    if (isOn_) stopwatch.start(context);
    work();
    stopwatch.stop();
  }

  static inline bool isOn_ = false;
  Stopwatch running_;
  Stopwatch drawing_;
};

}  // namespace inventor_cuda

namespace inventor_cuda::dataflow {

class Cache;

/// The place in a graph that steps come from, one after the other as its fields change. It has what they share.
struct Site {
  /// Whoever made it, to take the blame. Null once that is gone.
  void* owner = nullptr;
  /// Whether its runs count as evaluations. A copy or a resampling of an input does not.
  bool isCounted = true;
  RunTimes times;
  /// Set by each run that ends well.
  bool hasRun = false;

  // Only the cache uses these.
  Workspace workspace;
  std::weak_ptr<Context> workspaceContext;
  std::size_t workspaceBytes = 0;
  std::int64_t requests = 0;
  std::uint64_t lastUse = 0;
  int users = 0;
  Key lastGivenUp;
};

struct Step;
using StepPtr = std::shared_ptr<const Step>;

/// An array that has been described, and can be computed in any box. It never changes.
struct Step {
  /// `values` stands for the operation. The key also covers the inputs, the layout and the context.
  static std::shared_ptr<Step> of(std::shared_ptr<const Operation> operation, Key values, std::vector<StepPtr> inputs,
                                  Layout layout, std::shared_ptr<Context> context, std::shared_ptr<Site> site);
  template <class Op>
  static std::shared_ptr<Step> of(Op operation, std::vector<StepPtr> inputs, Layout layout,
                                  std::shared_ptr<Context> context, std::shared_ptr<Site> site) {
    const Key values = keyOf(operation);
    return of(std::make_shared<Op>(std::move(operation)), values, std::move(inputs), std::move(layout),
              std::move(context), std::move(site));
  }

  /// The same array in another context.
  static StepPtr movedTo(const std::shared_ptr<Context>& context, const StepPtr& input, std::shared_ptr<Site> site);

  std::shared_ptr<const Operation> operation;
  std::vector<StepPtr> inputs;
  Layout layout;
  std::shared_ptr<Context> context;
  std::shared_ptr<Site> site;
  Key key;

  /// The result, if it is there from the start. Only an iteration then runs the operation.
  std::shared_ptr<Array> given;
  /// As Array::capacity().
  std::int64_t capacity = 0;
  /// Whether the same key may be asked for again once its node has moved on.
  bool isRepeatable = true;
  /// Whether it depends on the state of an iteration that it is a part of.
  bool readsState = false;

  /// Gives the same bits in one pass over the inputs of its inputs.
  StepPtr fused;
  /// Gives the same within rounding, axis by axis or after a survey, for when it does not fit or its tiles would be
  /// mostly margin.
  StepPtr staged;
  /// Whether it is written to a temporary file before its tiles are read.
  bool isSpilled = false;

  /// Of a result that was too large to be held.
  mutable std::optional<Statistics> statistics;
  mutable std::optional<Array::Bounds> bounds;
};

/// What a step's operation has thrown.
struct StepFailure : std::exception {
  StepFailure(std::shared_ptr<Site> where, std::exception_ptr thrown)
      : site(std::move(where)), cause(std::move(thrown)) {}
  const char* what() const noexcept override { return "a step has failed"; }

  std::shared_ptr<Site> site;
  std::exception_ptr cause;
};

/// Runs `action`, and blames the step for whatever that throws, unless it was stopped or blames another.
void blamingStep(const Step& step, const std::function<void()>& action);

}  // namespace inventor_cuda::dataflow
