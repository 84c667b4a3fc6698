#include <Inventor/fields/SoFieldContainer.h>
#include <inventor_cuda/SoCudaMonitor.h>

#include "inventor_cuda/core/Evaluator.h"

using namespace inventor_cuda;

std::optional<SoCudaMonitor::LastRun> SoCudaMonitor::getLastRun(const SoFieldContainer& object) {
  const Evaluator* evaluator = Evaluator::find(object);
  if (!evaluator) return std::nullopt;
  return LastRun{evaluator->version(), evaluator->error(), evaluator->failedUpstream(),
                 evaluator->hasFailed() ? std::nullopt : evaluator->times().milliseconds()};
}

void SoCudaMonitor::setTiming(bool isOn) { RunTimes::enable(isOn); }

void SoCudaMonitor::releaseMemory(SoFieldContainer& object) {
  Evaluator* evaluator = Evaluator::find(object);
  if (!evaluator) return;
  evaluator->release();
  // What lies downstream may refer to that memory.
  object.touch();
}
