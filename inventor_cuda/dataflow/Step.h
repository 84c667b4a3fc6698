#pragma once

#include <inventor_cuda/Operation.h>

#include <exception>
#include <memory>
#include <optional>

#include "interop/Stopwatch.h"
#include "inventor_cuda/dataflow/Array.h"

namespace inventor_cuda {

/// The time that an object's last run and its last drawing took. While timing is off, no stream is touched.
class RunTimes {
 public:
  static void enable(bool isOn) { isOn_ = isOn; }
  static bool isOn() { return isOn_; }

  void reset() { running_.reset(); }
  /// Inputs are computed in the middle of their reader's run, so only the time after the last input counts.
  void countFromHere(Context& context) {
    if (isOn_) running_.start(context);
  }
  void stop() { running_.stop(); }

  /// Adds the time of a tile, or of the part of a run that had to wait for OpenGL's memory.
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

/// A place in the graph, such as a node, that gets a new step when its fields change. It holds what these steps share.
struct NodeState {
  /// The object that made the node state, which errors are reported against. Null once that object is destroyed.
  void* owner = nullptr;
  /// Whether its runs count as evaluations. A copy or a resampling of an input does not.
  bool isCounted = true;
  RunTimes times;
  /// Set by each run that succeeds.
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
  /// `values` is the operation's key. The step's key also covers the inputs, the layout and the context.
  static std::shared_ptr<Step> of(std::shared_ptr<const Operation> operation, Key values, std::vector<StepPtr> inputs,
                                  Layout layout, std::shared_ptr<Context> context,
                                  std::shared_ptr<NodeState> nodeState);
  template <class Op>
  static std::shared_ptr<Step> of(Op operation, std::vector<StepPtr> inputs, Layout layout,
                                  std::shared_ptr<Context> context, std::shared_ptr<NodeState> nodeState) {
    const Key values = keyOf(operation);
    return of(std::make_shared<Op>(std::move(operation)), values, std::move(inputs), std::move(layout),
              std::move(context), std::move(nodeState));
  }

  /// The same array in another context.
  static StepPtr movedTo(const std::shared_ptr<Context>& context, const StepPtr& input,
                         std::shared_ptr<NodeState> nodeState);

  std::shared_ptr<const Operation> operation;
  std::vector<StepPtr> inputs;
  Layout layout;
  std::shared_ptr<Context> context;
  std::shared_ptr<NodeState> nodeState;
  Key key;

  /// The result, if it exists from the start. In that case only an iteration runs the operation.
  std::shared_ptr<Array> given;
  /// As Array::capacity().
  std::int64_t capacity = 0;
  /// Whether the same key may be asked for again after the step's node has changed.
  bool isRepeatable = true;
  /// Whether the step depends on the state of an iteration that it is a part of.
  bool readsState = false;

  /// An optional step that gives the same bits in one pass over the inputs of this step's inputs.
  StepPtr fused;
  /// An optional step that gives the same result within rounding, axis by axis or after a survey. It is used when this
  /// step does not fit, or when its tiles would be mostly margin.
  StepPtr staged;
  /// Whether the result is written to a temporary file before its tiles are read.
  bool isSpilled = false;

  /// The remembered summaries of a result that was too large to be held.
  mutable std::optional<Statistics> statistics;
  mutable std::optional<Array::Bounds> bounds;
};

/// What a step's operation has thrown.
struct StepFailure : std::exception {
  StepFailure(std::shared_ptr<NodeState> where, std::exception_ptr thrown)
      : nodeState(std::move(where)), cause(std::move(thrown)) {}
  const char* what() const noexcept override { return "a step has failed"; }

  std::shared_ptr<NodeState> nodeState;
  std::exception_ptr cause;
};

/// Runs `action`, and wraps what it throws in a StepFailure. A stop, or another step's failure, passes unchanged.
void blamingStep(const Step& step, const std::function<void()>& action);

}  // namespace inventor_cuda::dataflow
