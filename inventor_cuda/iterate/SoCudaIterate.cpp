#include <Inventor/SoDB.h>
#include <Inventor/fields/SoSFTime.h>
#include <inventor_cuda/SoCudaIterate.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "interop/Text.h"
#include "inventor_cuda/core/FieldChecks.h"
#include "inventor_cuda/iterate/Iteration.h"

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
void advanceWithin(Iteration& iteration, std::int64_t count, double seconds) {
  const auto start = std::chrono::steady_clock::now();
  std::int64_t batch = std::min<std::int64_t>(count, 1);
  for (std::int64_t done = 0; done == 0 || batch > 0;) {
    iteration.advance(batch);
    done += batch;
    if (done == count) return;
    iteration.context().stream().synchronize();
    const double spent = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    const double fitting = std::max(seconds - spent, 0.0) / spent * static_cast<double>(done);
    batch = static_cast<std::int64_t>(std::min(fitting, static_cast<double>(count - done)));
  }
}

}  // namespace

/// It outlasts a failure, so that a simulation goes on once its source has been corrected.
struct SoCudaIterate::Progress {
  Iteration iteration;
  std::uint64_t initialVersion = 0;
  std::int64_t leftOut = 0;
};

SO_CUDA_NODE_SOURCE(SoCudaIterate, SoCudaNode)

SoCudaIterate::SoCudaIterate() : progress_(std::make_unique<Progress>()) {
  SO_NODE_CONSTRUCTOR(SoCudaIterate);
  SO_NODE_ADD_FIELD(initial, (nullptr));
  SO_NODE_ADD_FIELD(state, (nullptr));
  SO_NODE_ADD_FIELD(next, (nullptr));
  SO_NODE_ADD_FIELD(steps, (1));
  SO_NODE_ADD_FIELD(restartOnChange, (TRUE));
  SO_NODE_ADD_FIELD(timeLimit, (0.1F));
  Evaluator::of(*this).alsoRunIf([this] { return progress_->iteration.differsFrom(*this); });
  Evaluator::of(*this).alsoRelease([this] { progress_ = std::make_unique<Progress>(); });
}

SoCudaIterate::~SoCudaIterate() = default;

void SoCudaIterate::compute(Evaluation& run) const {
  const bool isCount = steps.getValue() >= 0 && steps.getValue() <= 1e15F;
  if (!isCount) throw FieldError(steps, concat(steps.getValue(), " is no count of steps"));
  const bool isLimitValid = timeLimit.getValue() >= 0;
  if (!isLimitValid) throw FieldError(timeLimit, "it must be 0 or more");
  const ConstArrayView first = run.input(initial);
  const std::uint64_t version = run.versionOf(initial);
  Context& context = run.stream().context();
  Iteration& iteration = progress_->iteration;
  const bool hasChanged = iteration.take(*this);

  const auto wanted = static_cast<std::int64_t>(steps.getValue());
  if (version != progress_->initialVersion || !iteration.isIn(context) ||
      wanted < iteration.stepCount() + progress_->leftOut ||
      (hasChanged && (restartOnChange.getValue() || iteration.readsOuterState()))) {
    progress_->initialVersion = 0;
    iteration.start(context, first);
    progress_->initialVersion = version;
    progress_->leftOut = 0;
  }
  const std::int64_t due = wanted - iteration.stepCount() - progress_->leftOut;
  if (timeLimit.getValue() > 0 && followsRunningClock(steps)) {
    advanceWithin(iteration, due, timeLimit.getValue());
    progress_->leftOut = wanted - iteration.stepCount();
  } else {
    iteration.advance(due);
  }
  run.adopt(iteration.state());
  Evaluator::of(*this).result().lendBy([&iteration] { return iteration.lendState(); });
}

std::int64_t SoCudaIterate::getStepCount() { return getOutput() ? progress_->iteration.stepCount() : 0; }

bool SoCudaIterate::isInStep(const SoNode& node) const {
  return &node == state.getValue() || dependsOn(next, [&](const SoField& field) {
    const auto* input = dynamic_cast<const SoSFNode*>(&field);
    return input && input->getValue() == &node;
  });
}

void SoCudaIterate::setClockRunning(bool isRunning) { hasOwnRunningClock = isRunning; }
