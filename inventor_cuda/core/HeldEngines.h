#pragma once

class SoEngine;

/// The implementation of SoCuda::EngineHold.
namespace inventor_cuda {

void beginEngineHold();

/// The last hold to end wakes the engines that were put off.
void endEngineHold();

/// Whether the engine must put its work off. If so, it will be notified when the hold ends.
bool putOffIfHeld(SoEngine& engine);

}  // namespace inventor_cuda
