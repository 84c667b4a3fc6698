#include "inventor_cuda/core/SceneThread.h"

#include <fmt/format.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "interop/Error.h"

namespace inventor_cuda {
namespace {

std::atomic<std::thread::id> sceneThread;
constinit std::mutex tasksMutex;
constinit std::vector<std::function<void()>> tasks;

}  // namespace

void claimSceneThread() { sceneThread = std::this_thread::get_id(); }

bool isSceneThread() {
  const std::thread::id claimed = sceneThread;
  return claimed == std::this_thread::get_id() || claimed == std::thread::id();
}

void requireSceneThread(const char* what) {
  if (!isSceneThread()) {
    throw Error(fmt::format("{} is for the scene's thread, the one that last called SoCuda::init()", what),
                ErrorCode::WRONG_THREAD);
  }
}

void runOnSceneThread(std::function<void()> task) {
  if (isSceneThread()) return task();
  const std::scoped_lock lock(tasksMutex);
  tasks.push_back(std::move(task));
}

void runSceneTasks() {
  if (!isSceneThread()) return;
  std::vector<std::function<void()>> due;
  {
    const std::scoped_lock lock(tasksMutex);
    due.swap(tasks);
  }
  for (const auto& task : due) task();
}

}  // namespace inventor_cuda
