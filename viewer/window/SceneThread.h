#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "Options.h"
#include "editing/Exchange.h"

struct GLFWwindow;

namespace viewer {

class SwapChain;
class FrameStats;
class ReadProgress;

/// Coin, the kernels and all drawing of the scene run here, so that the window answers however long they take.
/// Commands go in, and snapshots and pictures come out. The pictures are textures, and stay on the GPU.
class SceneThread {
 public:
  /// The size in the options is the picture's. `context` shares textures with the window's.
  SceneThread(const Options& options, GLFWwindow* context);
  SceneThread(const SceneThread&) = delete;
  SceneThread& operator=(const SceneThread&) = delete;
  ~SceneThread();

  /// Returns whether there were any.
  bool post(const std::vector<Command>& commands);
  /// With that the caller is done with the picture of the report before.
  Report takeReport();

  /// Asks it to end after the commands that it has, and returns whether it did so in time. Then it throws what ended
  /// it.
  bool stop(std::optional<std::chrono::milliseconds> patience);

 private:
  void run(const Options& options, GLFWwindow* context);
  void serve(Editor& editor, const Options& options, FrameStats& stats);
  /// Returns whether it tried to.
  bool drawIfDue(Editor& editor, SwapChain& swapChain, const Options& options, FrameStats& stats);
  bool runCommands(Editor& editor);
  /// Runs the work, and returns whether it was stopped. `yields` says whether a later edit stops it too: at once,
  /// unless it `isPatient`.
  bool isStoppedWhile(const std::function<void()>& work, bool yields, bool isPatient = true);
  void publish(Editor& editor, const std::optional<Picture>& picture = {});
  void sleep(const Editor& editor, bool canDraw);
  void wake() const;
  /// Changes the report, and wakes the window.
  void report(const std::function<void(Report&)>& change);

  std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<Command> commands_;
  Report report_;
  bool isPictureTaken_ = true;
  bool isStopping_ = false;
  std::exception_ptr failure_;

  ReadProgress* progress_ = nullptr;
  bool owesPicture_ = false;
  std::uint64_t commandsDone_ = 0;
  int alarm_;
  std::thread thread_;
};

}  // namespace viewer
