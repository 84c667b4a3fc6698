#pragma once

#include <functional>

/// Coin is not thread-safe, so what another thread has to tell it waits for the scene's thread.
namespace inventor_cuda {

void claimSceneThread();
/// Also true while no thread has called claimSceneThread().
bool isSceneThread();
/// Throws an Error in any other thread. `what` is the subject of its message.
void requireSceneThread(const char* what);

/// Runs the task now if this is the scene's thread, and otherwise at that thread's next runSceneTasks().
void runOnSceneThread(std::function<void()> task);
void runSceneTasks();

}  // namespace inventor_cuda
