#include <nlohmann/json.hpp>
#include <thread>

#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Process.h"
#include "tests/support/Screen.h"

using namespace test;
using namespace std::chrono_literals;

namespace {

/// How often each of a process's threads has run.
std::string wakeUpsOf(pid_t id) {
  std::string all;
  bool sawSceneThread = false;
  for (const auto& task : std::filesystem::directory_iterator("/proc/" + std::to_string(id) + "/task")) {
    // CUDA's own threads wake when they please. They come later, and inherit the name of the thread that started them.
    const bool isOurs =
        all.empty() || (readFile(task.path() / "comm") == "scene\n" && !std::exchange(sawSceneThread, true));
    if (onGpu() && !isOurs) continue;
    const std::string status = readFile(task.path() / "status");
    all += status.substr(status.find("voluntary_ctxt_switches")) + readFile(task.path() / "stat");
  }
  return all;
}

}  // namespace

TEST_CASE("the window draws, follows the mouse and the keys, and sleeps in between") {
  const TempFolder folder;
  const std::string scene = folder.write("square.iv", "#Inventor V2.1 ascii\n" + unlit + R"(
    SoCudaHeightField { input SoCudaMemset { dimensions 2 2 1 }  colorMap SoCudaColorMap { colors 1 0 0 } })");
  const Screen screen;
  Process viewer(screen.command(ivcudaOnDevice({scene, "--size", "200x200", "--background", "blue"})));
  const std::string window = screen.findWindow("ivcuda - square.iv");
  const auto redPixels = [&] { return screen.capture(window).countOf(red); };
  const auto mouse = [&](const Command& steps) {
    screen.xdotool({"mousemove", "--window", window, "100", "100"});
    screen.xdotool(steps);
  };

  REQUIRE(eventually([&] { return redPixels() > 30'000; }));
  const int whole = redPixels();
  const auto sleeps = [&] {
    const std::string before = wakeUpsOf(viewer.id());
    std::this_thread::sleep_for(300ms);
    return wakeUpsOf(viewer.id()) == before;
  };
  if (!viewer.hasLauncher()) CHECK(eventually(sleeps));

  mouse({"click", "--repeat", "5", "--delay", "10", "5"});
  CHECK(eventually([&] { return redPixels() == Approx(whole / std::pow(1.15, 10)).epsilon(0.05); }));
  mouse({"mousedown", "2", "mousemove_relative", "70", "0", "mouseup", "2"});
  CHECK(eventually([&] {
    const Picture picture = screen.capture(window);
    return picture.at(0.5, 0.5) == blue && picture.at(0.9, 0.5) == red;
  }));
  mouse({"key", "v"});
  CHECK(eventually([&] { return redPixels() == whole; }));
  mouse({"mousedown", "1", "mousemove_relative", "90", "0", "mouseup", "1"});
  CHECK(eventually([&] { return redPixels() < whole / 3; }));
  mouse({"key", "Home"});
  CHECK(eventually([&] { return redPixels() == whole; }));

  mouse({"key", "q"});
  const Outcome outcome = viewer.wait();
  CHECK(outcome.status == 0);
  CHECK(outcome.err.empty());
}

TEST_CASE("the window animates the terrain, with one hand-over a frame", "[fft]") {
  const Screen screen;
  Process viewer(screen.command(
      ivcudaOnDevice({"data/terrain.iv", "--size", "200x120", "--set", "noise.dimensions=256 256 1", "--stats"})));
  const std::string window = screen.findWindow("ivcuda - terrain.iv");
  Picture last = screen.capture(window);
  int changes = 0;
  CHECK(eventually([&] {
    const Picture picture = screen.capture(window);
    changes += std::exchange(last, picture).differencesFrom(picture) > 0 ? 1 : 0;
    return changes > 5;
  }));
  screen.xdotool({"mousemove", "--window", window, "50", "50", "key", "Escape"});

  const Outcome outcome = viewer.wait();
  CHECK(outcome.err.empty());
  REQUIRE(outcome.status == 0);
  const nlohmann::json stats = nlohmann::json::parse(outcome.out);
  CHECK(stats["interop"] == onGpu());
  CHECK(stats["hand_overs"] == 1);
  CHECK(stats["allocations"] == 0);
}

TEST_CASE("the window follows a trusted scene and its source as they are saved, past mistakes") {
  const Screen screen;
  const TempFolder folder;
  const auto writeScene = [&](const std::string& map) {
    return folder.write("live.iv",
                        "#Inventor V2.1 ascii\nSoCudaSlice { input SoCudaKernel { filename \"a.cu\" dimensions 2 2 1 } "
                        "colorMap SoCudaColorMap { range 0 1 " +
                            map + " } }");
  };
  folder.write("a.cu", "out = 0;");
  Process viewer(
      screen.command(ivcudaOnDevice({writeScene("colors [ 1 0 0, 0 1 0 ]"), "--size", "100x100", "--trust"})));
  const std::string window = screen.findWindow("ivcuda - live.iv");
  const auto comesToShow = [&](const Rgb& color) {
    return eventually([&] { return screen.capture(window).at(0.5, 0.5) == color; });
  };
  CHECK(comesToShow(red));
  folder.write("a.cu", "out = 1.0;");
  CHECK(comesToShow(green));
  writeScene("nonsense");
  CHECK(eventually([&] { return viewer.errorsSoFar().find("nonsense") != std::string::npos; }));
  CHECK(comesToShow(green));
  writeScene("colors 0 0 1");
  CHECK(comesToShow(blue));
  screen.xdotool({"mousemove", "--window", window, "50", "50", "key", "q"});
  CHECK(viewer.wait().status == 1);  // For the mistake.
}

TEST_CASE("devices tries interop in a window and headless") {
  const Screen screen;
  const nlohmann::json listed =
      nlohmann::json::parse(Process(screen.command(ivcudaCommand({"devices", "--json"}))).wait().out);
  CHECK(listed["window"]["renderer"].is_string());
  if (onGpu()) CHECK(listed["window"]["interop"] == true);
  CHECK(listed["headless"]["interop"] == SoCuda::isAvailable());
}
