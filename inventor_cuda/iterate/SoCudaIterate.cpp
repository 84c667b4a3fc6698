#include <Inventor/SoDB.h>
#include <Inventor/fields/SoSFTime.h>
#include <inventor_cuda/SoCudaIterate.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "interop/Text.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/core/Memo.h"
#include "inventor_cuda/core/Reports.h"
#include "inventor_cuda/iterate/StepOfIteration.h"

using namespace inventor_cuda;

namespace {

bool hasOwnRunningClock = false;

bool followsRunningClock(const SoField& field) {
  const auto* realTime = dynamic_cast<const SoSFTime*>(SoDB::getGlobalField("realTime"));
  if (!realTime || !field.isConnected()) return false;
  constexpr double longestFrame = 600;
  const bool isTimeOfDay = std::abs((SbTime::getTimeOfDay() - realTime->getValue()).getValue()) < longestFrame;
  return (isTimeOfDay || hasOwnRunningClock) &&
         dependsOn(field, [&](const SoField& other) { return &other == realTime; });
}

/// Takes at least one step, if there is one to take.
void advanceWithin(const std::function<void(std::int64_t)>& advance, Stream stream, std::int64_t count,
                   double seconds) {
  const auto start = std::chrono::steady_clock::now();
  std::int64_t batch = std::min<std::int64_t>(count, 1);
  for (std::int64_t done = 0; done == 0 || batch > 0;) {
    advance(batch);
    done += batch;
    if (done == count) return;
    stream.synchronize();
    const double spent = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    const double fitting = std::max(seconds - spent, 0.0) / spent * static_cast<double>(done);
    batch = static_cast<std::int64_t>(std::min(fitting, static_cast<double>(count - done)));
  }
}

/// This outlasts a failure, so that a simulation goes on once its source has been corrected.
struct Simulation {
  dataflow::Loop loop;
  // What the steps so far were computed from.
  std::uint64_t initialVersion = 0;
  dataflow::Key step;
  std::int64_t leftOut = 0;
};

/// Its inputs are the initial array and the body's constants.
struct Iterate final : dataflow::Operation {
  auto values() const { return identity; }
  bool onlyLaunches() const override { return false; }
  bool holdsResult() const override { return true; }
  void run(const dataflow::Tile& /*tile*/) const override {}

  std::shared_ptr<Array> resultFor(const dataflow::Tile& tile) const override {
    auto& [loop, initialVersion, lastStep, leftOut] = *simulation;
    Context& context = tile.stream.context();
    const Layout& layout = body->state->layout;
    const std::vector constants(tile.inputs.begin() + 1, tile.inputs.end());
    dataflow::Key step = body->next->key;
    for (const dataflow::Part& constant : constants) step.add(constant.version);
    if (tile.inputs[0].version != initialVersion || !loop.state() || &loop.state()->context() != &context ||
        steps < loop.stepCount() + leftOut || (step != lastStep && restartsOnChange)) {
      initialVersion = 0;
      loop.start(context, tile.input(), layout);
      initialVersion = tile.inputs[0].version;
      leftOut = 0;
    } else if (loop.state()->layout().type != layout.type) {
      loop.start(context, ConstArrayView(loop.state()->view()), layout);
    }
    lastStep = step;
    advanceBy(steps - loop.stepCount() - leftOut, constants, tile.stream);
    if (seconds > 0) leftOut = steps - loop.stepCount();
    return loop.state();
  }

  void advanceBy(std::int64_t due, const std::vector<dataflow::Part>& constants, Stream stream) const {
    const auto advance = [&](std::int64_t count) { simulation->loop.advance(body, constants, count); };
    try {
      seconds > 0 ? advanceWithin(advance, stream, due, seconds) : advance(due);
    } catch (const dataflow::StepFailure& failed) {
      const auto* origin = static_cast<const Memo*>(failed.nodeState->owner);
      try {
        std::rethrow_exception(failed.cause);
      } catch (const std::exception& error) {
        if (!origin) throw;
        const auto* ours = dynamic_cast<const Error*>(&error);
        throw DriftingError(*next, errorOf(error, &origin->owner()).text(), ours ? ours->code() : ErrorCode::NONE);
      }
    }
  }

  std::shared_ptr<Simulation> simulation;
  std::shared_ptr<const dataflow::LoopBody> body;
  std::int64_t steps = 0;
  bool restartsOnChange = true;
  double seconds = 0;  ///< The time limit of a run, or 0 for none.
  const SoField* next = nullptr;
  dataflow::Key identity;
};

}  // namespace

struct SoCudaIterate::Progress {
  std::shared_ptr<Simulation> simulation = std::make_shared<Simulation>();
  StepOfIteration step;
  /// The same field values may give another array after other values in between, so each change gets a new identity.
  dataflow::Key fields;
  dataflow::Key identity;
};

SO_CUDA_NODE_SOURCE(SoCudaIterate, SoCudaNode)

SoCudaIterate::SoCudaIterate() : progress_(std::make_unique<Progress>()) {
  SO_NODE_CONSTRUCTOR(SoCudaIterate);
  SO_CUDA_ADD_FIELD(initial, (nullptr),
                    "The array before the first step, whose size and matrix stay; a change starts again");
  SO_CUDA_ADD_FIELD(state, (nullptr), "The SoCudaState that next reads");
  SO_CUDA_ADD_FIELD(next, (nullptr), "The array after a step, from nodes that read the state");
  SO_CUDA_ADD_FIELD(steps, (1),
                    "How many are taken; raising it takes only the further ones, and lowering it starts again",
                    .range = {{0, 1e15}});
  SO_CUDA_ADD_FIELD(restartOnChange, (TRUE),
                    "If FALSE, a change in next applies only to the steps that are still to come");
  SO_CUDA_ADD_FIELD(timeLimit, (0.1F),
                    "While steps follows a clock, the most seconds for a frame's steps; 0 sets no limit",
                    .range = {{0, INFINITY}});
}

SoCudaIterate::~SoCudaIterate() = default;

void SoCudaIterate::releaseMemory() { progress_ = std::make_unique<Progress>(); }

void SoCudaIterate::compute(Evaluation& run) const {
  Memo::of(*this).readsBindings();
  std::vector inputs{run.describe(initial)};
  Iterate iterate;
  iterate.simulation = progress_->simulation;
  iterate.body = progress_->step.describe(*this, inputs[0].step(), run.stream().context().shared_from_this());
  iterate.steps = static_cast<std::int64_t>(steps.getValue());
  iterate.restartsOnChange =
      restartOnChange.getValue() || std::ranges::any_of(iterate.body->constants, &dataflow::Step::readsState);
  iterate.seconds = followsRunningClock(steps) ? timeLimit.getValue() : 0;
  iterate.next = &next;
  const dataflow::Key fields = dataflow::Key().add(inputs[0].step()->key, iterate.body->next->key, iterate.steps);
  if (std::exchange(progress_->fields, fields) != fields) progress_->identity = dataflow::Key::unique();
  iterate.identity = progress_->identity;
  for (const dataflow::StepPtr& constant : iterate.body->constants) inputs.emplace_back(constant);
  run.apply(iterate, inputs, iterate.body->state->layout);
  Memo::of(*this).applied().isRepeatable = false;
}

std::int64_t SoCudaIterate::getStepCount() { return getOutput() ? progress_->simulation->loop.stepCount() : 0; }

bool SoCudaIterate::isInStep(const SoNode& node) const {
  return &node == state.getValue() || dependsOn(next, [&](const SoField& field) {
    const auto* input = dynamic_cast<const SoSFNode*>(&field);
    return input && input->getValue() == &node;
  });
}

void SoCudaIterate::setClockRunning(bool isRunning) { hasOwnRunningClock = isRunning; }
