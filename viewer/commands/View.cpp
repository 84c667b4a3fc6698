#include <inventor_cuda/SoCudaIterate.h>
#include <inventor_cuda/toolkit/Messages.h>

#include <cstdlib>
#include <iostream>

#include "Toolkit.h"
#include "WindowModule.h"
#include "commands/Commands.h"
#include "commands/Json.h"
#include "panels/Workspace.h"
#include "window/Gui.h"
#include "window/SceneThread.h"
#include "window/Window.h"

namespace viewer {
namespace {

using namespace std::chrono_literals;

void runUntilDone(Window& window, Gui& gui, Workspace& workspace, SceneThread& scene, std::optional<int> frames) {
  // ImGui sizes and places some things a frame or two late.
  constexpr int framesToSettle = 3;
  int framesOwed = framesToSettle;
  for (std::uint64_t shownVersion = 0; !workspace.hasQuit();) {
    // The scene's thread draws no new picture until the last is taken, so a hidden window costs nothing.
    if (!window.isVisible() && window.input().empty()) {
      window.waitForInput(std::nullopt);
      continue;
    }
    const Report report = scene.takeReport();
    if (report.hasEnded) return;
    if (!window.input().empty()) framesOwed = framesToSettle;
    if (std::exchange(shownVersion, report.version) != report.version || workspace.showsOtherWork(report))
      framesOwed = std::max(framesOwed, 1);
    bool isBusy = report.busySince.has_value();
    if (framesOwed > 0) {
      --framesOwed;
      const std::vector<Input> input = gui.beginFrame(workspace.zoom(), workspace.takesInput());
      isBusy |= scene.post(workspace.draw(report, input));
      if (workspace.isSettling()) framesOwed = framesToSettle;
      gui.endFrame(window.input().empty() || report.picture.number == frames);
      window.setTitle(workspace.title());
      if (report.picture.number == frames) return;
    }
    window.waitForInput(framesOwed > 0 ? std::optional(0.0) : isBusy ? std::optional(0.1) : std::nullopt);
  }
}

}  // namespace

void view(const Options& options) {
  Window window(Workspace::titleFor(options.file, false), options.size);
  GLFWwindow* const sceneContext = window.makeSharedContext();
  Gui gui(window);
  Workspace workspace(options.file);
  // The first view has to fit the room that the panels leave.
  Options first = options;
  const std::vector<Command> firstCommands = workspace.draw({}, gui.beginFrame(1, false));
  gui.endFrame(true);
  first.size = workspace.pictureSize();

  SoCudaIterate::setClockRunning(true);
  muteNoticeOfFrames();
  SceneThread scene(first, sceneContext);
  scene.post(firstCommands);
  runUntilDone(window, gui, workspace, scene, options.frames);
  window.hide();
  // On exit, wait for long work only if it writes a file or statistics.
  if (scene.stop(workspace.isWriting() || options.stats ? std::nullopt : std::optional(3000ms))) return;
  std::cout.flush();
  std::_Exit(anythingFailed() ? EXIT_FAILURE : EXIT_SUCCESS);
}

void executeWindowCommand(const Options& options) {
  if (options.command == Options::Command::VIEW) return view(options);
  printLine(interopIn<Window>("ivcuda", SbVec2s(16, 16), false));
}

}  // namespace viewer
