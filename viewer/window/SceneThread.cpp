#include "window/SceneThread.h"

#include <GL/glew.h>

#include <GLFW/glfw3.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/toolkit/Failure.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <system_error>
#include <utility>

#include "ReadProgress.h"
#include "Toolkit.h"
#include "commands/FrameStats.h"
#include "editing/Editor.h"
#include "window/SwapChain.h"
#include "window/Window.h"

namespace viewer {

using Clock = std::chrono::steady_clock;

SceneThread::SceneThread(const Options& options, GLFWwindow* context) : alarm_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
  if (alarm_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start the scene's thread");
  report_.busySince = Clock::now();
  thread_ = std::thread([this, options, context] { run(options, context); });
}

SceneThread::~SceneThread() {
  {
    const std::scoped_lock lock(mutex_);
    isStopping_ = true;
  }
  wake();
  thread_.join();
  close(alarm_);
}

void SceneThread::wake() const { eventfd_write(alarm_, 1); }

bool SceneThread::post(const std::vector<Command>& commands) {
  if (commands.empty()) return false;
  const std::scoped_lock lock(mutex_);
  commands_.insert(commands_.end(), commands.begin(), commands.end());
  if (!report_.busySince) report_.busySince = Clock::now();
  wake();
  return true;
}

Report SceneThread::takeReport() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(isPictureTaken_, true)) wake();
  return report_;
}

bool SceneThread::stop(std::optional<std::chrono::milliseconds> patience) {
  std::unique_lock lock(mutex_);
  isStopping_ = true;
  wake();
  const auto hasEnded = [&] { return report_.hasEnded; };
  if (patience && !ended_.wait_for(lock, *patience, hasEnded)) return false;
  ended_.wait(lock, hasEnded);
  if (failure_) std::rethrow_exception(failure_);
  return true;
}

void SceneThread::report(const std::function<void(Report&)>& change) {
  {
    const std::scoped_lock lock(mutex_);
    change(report_);
    ++report_.version;
  }
  Window::wake();
}

void SceneThread::run(const Options& options, GLFWwindow* context) {
  pthread_setname_np(pthread_self(), "scene");
  // Lower this thread's priority: CPU work takes all cores, and the window must stay responsive.
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, 0) + 5);
  // The context comes first, so that the GPU behind it becomes the default device.
  glfwMakeContextCurrent(context);
  std::exception_ptr failure;
  try {
    SoCuda::init();
    ReadProgress progress([&](const std::string& text) { report([&](Report& next) { next.activity = text; }); });
    progress_ = &progress;
    std::optional<Editor> editor;
    isStoppedWhile(
        [&] {
          try {
            editor.emplace(options);
          } catch (const std::exception&) {
            if (!inventor_cuda::StopCheck()()) throw;
          }
        },
        !options.frames);
    if (!editor) editor.emplace(Options{{options.size, options.background, options.samples}});
    if (!options.frames) editor->setPatience(0.2);
    FrameStats stats;
    serve(*editor, options, stats);
    stats.print();
  } catch (...) {
    failure = std::current_exception();
  }
  glfwMakeContextCurrent(nullptr);
  report([&](Report& next) {
    failure_ = failure;
    next.hasEnded = true;
  });
  ended_.notify_all();
}

void SceneThread::serve(Editor& editor, const Options& options, FrameStats& stats) {
  SwapChain swapChain(options.samples);
  for (bool isFirst = true;; isFirst = false) {
    std::unique_lock lock(mutex_);
    const bool isLast = isStopping_;
    const bool canDraw = isPictureTaken_ && swapChain.count() != options.frames;
    lock.unlock();
    const bool hasActed = runCommands(editor);
    if (isLast) return;
    bool hasReloaded = false;
    isStoppedWhile([&] { hasReloaded = editor.followFiles(); }, false);
    // The panels need not wait for the picture.
    if (hasReloaded || hasActed || isFirst) publish(editor);

    const bool draws = canDraw && drawIfDue(editor, swapChain, options, stats);
    bool knowsMore = false;
    isStoppedWhile([&] { editor.perform([&](Editor& same) { knowsMore = same.study(); }); }, true);
    if (knowsMore) publish(editor);
    sleep(editor, canDraw && !draws);
  }
}

bool SceneThread::drawIfDue(Editor& editor, SwapChain& swapChain, const Options& options, FrameStats& stats) {
  bool isDue = true;
  std::optional<Picture> picture;
  editor.perform([&](Editor& /*same*/) {
    const Clock::time_point start = Clock::now();
    if (options.stats) stats.beginFrame();
    isDue = editor.tick() || options.frames || std::exchange(owesPicture_, false);
    if (!isDue) return;
    picture = swapChain.render(editor.size(), !editor.drawsCoarsely(), [&] {
      // A picture that a newer edit has interrupted lacks shapes, so the previous picture stays.
      owesPicture_ =
          isStoppedWhile([&] { editor.draw(); }, !options.frames, !editor.isRefining()) && !report_.isStopped;
      return !owesPicture_;
    });
    if (options.stats) stats.endFrame();
    editor.noteFrameTime(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  });
  // After a failed picture a user can still save, but with --frames the count would never be reached.
  if (options.frames && !picture) throw ReportedFailure();
  if (isDue) publish(editor, picture);
  return isDue;
}

bool SceneThread::runCommands(Editor& editor) {
  std::unique_lock lock(mutex_);
  const std::vector<Command> commands = std::exchange(commands_, {});
  lock.unlock();
  for (const Command& command : commands) {
    if (const bool isStopped = command.kind == Command::Kind::STOP;
        command.kind != Command::Kind::OTHER && isStopped != report_.isStopped) {
      report([&](Report& next) { next.isStopped = isStopped; });
      owesPicture_ = true;
    }
    const auto perform = [&] { editor.perform(command.run); };
    // What the user asks for after a stop, such as a file, is still done.
    report_.isStopped ? perform() : static_cast<void>(isStoppedWhile(perform, command.kind == Command::Kind::CHANGE));
  }
  commandsDone_ += commands.size();
  return !commands.empty();
}

bool SceneThread::isStoppedWhile(const std::function<void()>& work, bool yields, bool isPatient) {
  // Work shorter than this is finished. Otherwise a drag would show nothing until the pointer rests.
  const Clock::time_point patienceEnds = Clock::now() + std::chrono::milliseconds(isPatient ? 120 : 0);
  const WatchedWork watched(*progress_, [&] {
    const std::scoped_lock lock(mutex_);
    const bool isPastPatience = Clock::now() > patienceEnds;
    return (yields && isStopping_) || (report_.isStopped && isPastPatience) ||
           std::ranges::any_of(commands_, [&](const Command& waiting) {
             return waiting.kind == Command::Kind::STOP ||
                    (yields && isPastPatience && waiting.kind != Command::Kind::OTHER);
           });
  });
  work();
  return watched.hasStopped();
}

void SceneThread::publish(Editor& editor, const std::optional<Picture>& picture) {
  std::shared_ptr<const Snapshot> snapshot;
  const auto take = [&](Editor& same) { snapshot = std::make_shared<const Snapshot>(same.snapshot()); };
  editor.perform(take);
  if (!snapshot) {
    editor.select(ObjectId::NONE);
    take(editor);
  }
  report([&](Report& next) {
    next.snapshot = snapshot;
    next.commandsDone = commandsDone_;
    next.busySince = Clock::now();
    if (!picture) return;
    next.picture = *picture;
    next.picture.commandsDone = commandsDone_;
    next.picture.outlook = editor.outlook();
    isPictureTaken_ = false;
  });
}

void SceneThread::sleep(const Editor& editor, bool canDraw) {
  {
    const std::scoped_lock lock(mutex_);
    if (commands_.empty()) report_.busySince.reset();
  }
  const std::optional<double> seconds = editor.secondsUntilDue(canDraw);
  std::array<pollfd, 2> sources{{{alarm_, POLLIN}, {editor.fileDescriptor(), POLLIN}}};
  poll(sources.data(), sources.size(), seconds ? static_cast<int>(std::ceil(std::max(*seconds, 0.0) * 1000)) : -1);
  eventfd_t ignored = 0;
  if (eventfd_read(alarm_, &ignored) == 0) return;
  // A file event or a timeout has ended the sleep, so tell the window that there is work.
  const std::scoped_lock lock(mutex_);
  report_.busySince = Clock::now();
  Window::wake();
}

}  // namespace viewer
