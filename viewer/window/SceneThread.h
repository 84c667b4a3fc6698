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

  /// Returns whether there were any commands.
  bool post(const std::vector<Command>& commands);
  /// Calling this also releases the picture of the previous report.
  Report takeReport();

  /// Asks the thread to end after its queued commands, and returns whether it did so in time. If an exception ended the
  /// thread, this rethrows it.
  bool stop(std::optional<std::chrono::milliseconds> patience);

 private:
  void run(const Options& options, GLFWwindow* context);
  void serve(Editor& editor, const Options& options, FrameStats& stats);
  /// Returns whether a picture was due.
  bool drawIfDue(Editor& editor, SwapChain& swapChain, const Options& options, FrameStats& stats);
  bool runCommands(Editor& editor);
  /// Runs the work, and returns whether it was stopped. With `yields`, a later edit stops it too: after a short delay
  /// if `isPatient`, and otherwise at once.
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
