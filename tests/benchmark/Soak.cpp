// Many frames of a changing scene, with a count of all that the process holds before and after them.
#include <GL/glew.h>

#include <Inventor/SoDB.h>
#include <Inventor/sensors/SoSensorManager.h>
#include <fmt/format.h>
#include <inventor_cuda/Watch.h>
#include <malloc.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <optional>

#include "tests/benchmark/Report.h"
#include "tests/support/FullScene.h"

using namespace inventor_cuda;
using test::TestScene;

namespace benchmark {
namespace {

constexpr int framesPerRound = 1000;
constexpr int warmUpRounds = 5;

const std::string largeScene = R"iv(
  DEF large SoCudaGaussian { input DEF grain SoCudaNoise { dimensions 48 48 48 }  sigma 2 2 2 }
  SoCudaVolume { input USE large  bricked TRUE }
  SoCudaSlice { input DEF grains SoCudaLabel { input SoCudaThreshold { input USE large } }  bricked TRUE }
  SoCudaIsosurface { input USE grains })iv";

class Window {
 public:
  Window() { resize(1); }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() { context_.makeCurrent(); }

  void resize(int choice) {
    context_.makeCurrent();
    size_.setValue(static_cast<short>(40 + choice * 37 % 300), static_cast<short>(30 + choice * 53 % 200));
    target_ = std::make_unique<viewer::Framebuffer>(size_, 1);
  }

  void draw(SoSeparator& root) {
    context_.makeCurrent();
    target_->bind();
    renderer_.draw(root, size_, {0, 0, 0});
    glFinish();
  }

 private:
  viewer::HeadlessContext context_{SoCuda::getDefaultDevice().cudaIndex};
  SbVec2s size_;
  std::unique_ptr<viewer::Framebuffer> target_;
  viewer::Renderer renderer_;
};

void edit(const TestScene& scene, int frame) {
  if (frame % 50 == 7) scene.set("image.dimensions", fmt::format("{} 10 1", 12 + frame / 50 % 7 * 13));
  if (frame % 50 == 27) scene.set("scan.sigma", fmt::format("{} 1 1", 1 + frame % 3));
  if (frame % 10 == 3) scene.set("image.seed", fmt::to_string(frame));
  if (frame % 20 == 9) scene.set("grain.seed", fmt::to_string(frame));
  scene.set("points.seed", fmt::to_string(frame));
}

/// Each round ends in the same state. Returns how many frames were stopped.
int runRound(const TestScene& scene, Window& first) {
  int stops = 0;
  std::unique_ptr<Window> second;
  std::unique_ptr<TestScene> visitor;
  for (int frame = 0; frame < framesPerRound; ++frame) {
    edit(scene, frame);
    if (frame % 100 == 0) first.resize(frame / 100);
    if (frame == 300) second = std::make_unique<Window>();
    if (frame == 450) second->resize(2);
    if (frame == 600) second.reset();
    if (frame % 250 == 40) {
      visitor = std::make_unique<TestScene>(test::fullScene);
      scene.root().addChild(&visitor->root());
    }
    if (frame % 250 == 80) {
      scene.root().removeChild(&visitor->root());
      visitor.reset();
    }
    SoDB::getSensorManager()->processDelayQueue(TRUE);
    // Work on the new seed is stopped, each time at another point.
    int polls = frame / 20;
    std::optional<Watch> watch;
    if (frame % 20 == 9) watch.emplace([&](double /*fraction*/) { return polls-- > 0; }, std::chrono::milliseconds(0));
    (second && frame % 2 == 1 ? *second : first).draw(scene.root());
    stops += static_cast<int>(watch && watch->hasStopped());
  }
  return stops;
}

struct Holding {
  std::string what;
  double amount;
  double mostGrowth;
};

double entriesIn(const char* folder) {
  return static_cast<double>(std::distance(std::filesystem::directory_iterator(folder), {}));
}

double residentBytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// Of the current context. Drivers give out the lowest free names, or count upwards.
double glObjects() {
  int count = 0;
  for (GLuint name = 1; name < 200'000; ++name)
    count += glIsBuffer(name) + glIsTexture(name) + glIsFramebuffer(name) + glIsRenderbuffer(name) + glIsProgram(name) +
             glIsList(name);
  return count;
}

/// A stream, event, surface or plan that is never destroyed shows in the heap.
std::vector<Holding> holdings() {
  constexpr double mebibyte = 1 << 20;
  Context& context = stream().context();
  context.returnSpareMemory();
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  const Counters counters = SoCuda::getCounters();
  return {
      {"MiB of heap", static_cast<double>(heap.uordblks + heap.hblkhd) / mebibyte, 1},
      {"MiB resident", residentBytes() / mebibyte, 8},
      {"MiB on the device",
       context.isHost() ? 0 : static_cast<double>(context.device().totalMemory - context.freeMemory()) / mebibyte, 2},
      {"bytes in arrays", static_cast<double>(counters.bytesHeld), 0},
      {"registrations", static_cast<double>(counters.registrations), 0},
      {"OpenGL objects", glObjects(), 0},
      {"file descriptors", entriesIn("/proc/self/fd"), 0},
      {"threads", entriesIn("/proc/self/task"), 0}};
}

/// It tells a step from a steady rise.
void showProgress(int round, int stops) {
  std::cerr << round * framesPerRound << " frames, " << stops << " stopped";
  for (const Holding& holding : holdings()) std::cerr << ", " << holding.amount << ' ' << holding.what;
  std::cerr << '\n';
}

}  // namespace

void soak(Report& report, int thousands) {
  const TestScene scene(test::fullScene + largeScene);
  Window window;
  for (int round = 0; round < warmUpRounds; ++round) runRound(scene, window);
  const std::vector<Holding> before = holdings();
  for (int round = 1, stops = 0; round <= thousands; ++round) {
    stops += runRound(scene, window);
    if (round % 5 == 0) showProgress(round, stops);
  }
  const std::vector<Holding> after = holdings();
  for (std::size_t index = 0; index < after.size(); ++index) {
    report.addCount(fmt::format("Growth in {} frames, from {:g} {}", thousands * framesPerRound, before[index].amount,
                                after[index].what),
                    "more", after[index].amount - before[index].amount, after[index].mostGrowth);
  }
}

}  // namespace benchmark
