#include <Inventor/fields/SoFieldContainer.h>
#include <inventor_cuda/SoCudaMonitor.h>

#include "inventor_cuda/core/Memo.h"

using namespace inventor_cuda;

std::optional<SoCudaMonitor::LastRun> SoCudaMonitor::getLastRun(const SoFieldContainer& object) {
  const Memo* memo = Memo::find(object);
  if (!memo) return std::nullopt;
  const Failure* const failure = memo->failure().get();
  if (failure) return LastRun{memo->version(), failure->text(), failure->origin != &object};
  return LastRun{memo->version(), "", false, memo->times().milliseconds()};
}

void SoCudaMonitor::setTiming(bool isOn) { RunTimes::enable(isOn); }

void SoCudaMonitor::releaseMemory(SoFieldContainer& object) {
  Memo* memo = Memo::find(object);
  if (!memo) return;
  memo->release();
  // What lies downstream may refer to that memory.
  object.touch();
}
