#include "inventor_cuda/core/HeldEngines.h"

#include <Inventor/engines/SoEngine.h>

#include <utility>
#include <vector>

namespace inventor_cuda {
namespace {

int holds = 0;
constinit std::vector<SoEngine*> waiting;

}  // namespace

void beginEngineHold() { ++holds; }

void endEngineHold() {
  if (--holds > 0) return;
  for (SoEngine* engine : std::exchange(waiting, {})) {
    // An engine that only we still hold belonged to a scene that failed to load.
    if (engine->getRefCount() > 1) engine->touch();
    engine->unref();
  }
}

bool putOffIfHeld(SoEngine& engine) {
  if (holds == 0) return false;
  engine.ref();
  waiting.push_back(&engine);
  return true;
}

}  // namespace inventor_cuda
