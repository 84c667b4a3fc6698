// Volumes that are drawn from bricks.

#include <Inventor/nodes/SoRotationXYZ.h>
#include <fmt/format.h>

#include <chrono>

#include "tests/benchmark/Frames.h"
#include "tests/support/TempFolder.h"

using namespace inventor_cuda;
using test::TestScene;

namespace benchmark {
namespace {

/// The unit cube, about its middle.
std::string turningVolume(const std::string& input, double side, const std::string& look) {
  return fmt::format(
      "DEF camera PerspectiveCamera {{ position 0 -1.6 1.1  orientation 1 0 0 0.97  nearDistance 0.01  farDistance 5 "
      "}} "
      "DirectionalLight {{ }} DEF turn RotationXYZ {{ axis Z }} Translation {{ translation -0.5 -0.5 -0.5 }} "
      "Scale {{ scaleFactor {:g} {:g} {:g} }} DEF volume SoCudaVolume {{ input {} colorMap SoCudaColorMap {{ map MAGMA "
      "{} }} }}",
      1 / side, 1 / side, 1 / side, input, look);
}

void turn(const TestScene& scene, int frame) {
  scene.get<SoRotationXYZ>("turn").angle = 0.02F * static_cast<float>(frame);
}

void addFittingVolume(Report& report, const std::string& row) {
  const TestScene scene(turningVolume("SoCudaFftFilter { cutoff 0.03  input SoCudaNoise { dimensions 512 512 512 } }",
                                      512, "range 0.5 0.53  opacity [ 0, 0.02, 0.3 ]"));
  Frames frames;
  const auto timeOfTurn = [&] { return frames.timeOf(scene, [&](int frame) { turn(scene, frame % 8); }); };
  const double whole = timeOfTurn();
  turn(scene, 0);
  const std::vector<std::uint8_t> expected = frames.pictureOf(scene, {0, 0, 0});
  scene.set("volume.bricked", "TRUE");
  const std::vector<std::uint8_t> found = frames.pictureOf(scene, {0, 0, 0});
  int difference = 0;
  int beyond = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    difference = std::max(difference, std::abs(found[index] - expected[index]));
    beyond += std::abs(found[index] - expected[index]) > 2 ? 1 : 0;
  }
  report.add(row, timeOfTurn(), {"Drawn whole", whole, 1.3});
  report.addCount(row + ", its greatest difference", "grey values", difference, 2);
  report.addCount(row + ", differences beyond 2", "values", beyond, 0);
  SoCuda::setMemoryLimit(std::size_t{3} << 30);
  scene.set("volume.bricked", "TRUE");
  report.add(row + ", in the smaller bricks of 3 GiB", timeOfTurn(), {"Drawn whole", whole});
  SoCuda::setMemoryLimit(0);
}

void addDenseVolume(Report& report, const std::string& row) {
  const test::TempFolder folder;
  const std::string path = folder / "large.npy";
  const std::string file = "SoCudaFile { filename \"" + path + "\" }";
  const std::string look = "range 2300 3300  opacity [ 0, 0.004, 0.06 ]";
  SoCuda::setMemoryLimit(std::size_t{2} << 30);
  if (!TestScene("DEF n SoCudaConvert { type UINT16  input SoCudaCalculator { a SoCudaNoise { dimensions 2560 2560 "
                 "2624 } expression "
                 "\"1950 + 100 * a + 900 * sin(x / 70) * sin(y / 55 + x / 300) * sin(z / 61) + 300 * sin(x / 9) * "
                 "sin(y / 11) * sin(z / 8)\" } }")
           .get("n")
           .save(path))
    throw Error("the file of 32 GiB cannot be written");
  Frames frames;
  const auto timeOfFrame = [&](const TestScene& scene) {
    const auto start = std::chrono::steady_clock::now();
    frames.draw(scene);
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
  const auto quantile = [](std::vector<double> times, double share) {
    std::ranges::sort(times);
    return times.empty() ? HUGE_VAL : times.at(static_cast<std::size_t>(share * static_cast<double>(times.size() - 1)));
  };
  {
    const TestScene scene(turningVolume(file, 2560, look));
    report.add(row + ", the first picture with its one pass", timeOfFrame(scene));
    report.addWithin(row + ", turning", frames.timeOf(scene, [&](int frame) { turn(scene, frame % 8); }), 16);

    std::vector<double> times;
    for (int frame = 0; frame < 300; ++frame) {
      // Towards the middle, so that ever finer bricks are missing.
      const double away = 1 - frame / 330.0;
      scene.set("camera.position", fmt::format("0 {:g} {:g}", -1.6 * away, 1.1 * away));
      turn(scene, frame);
      const SoCuda::Streaming streaming;
      const double time = timeOfFrame(scene);
      if (SoCuda::Streaming::isUnfinished()) times.push_back(time);
    }
    report.addWithin(row + ", turning while bricks stream", quantile(times, 0.5), 33);
    report.addWithin(row + ", the slowest twentieth of those frames", quantile(times, 0.95), 33);
  }
  const TestScene scene(turningVolume("DEF blur SoCudaGaussian { input " + file + " }", 2560, look));
  timeOfFrame(scene);
  std::vector<double> times;
  for (int edit = 0; edit < 15; ++edit) {
    const double sigma = 2 + edit;
    scene.set("blur.sigma", fmt::format("{:g} {:g} {:g}", sigma, sigma, sigma));
    const SoCuda::Streaming streaming;
    times.push_back(timeOfFrame(scene));
  }
  report.addWithin(row + ", from a Gaussian's new σ to the first picture", quantile(times, 0.5), 100);
  report.add(row + ", and from there to the whole one", timeOfFrame(scene));
  SoCuda::setMemoryLimit(0);
}

}  // namespace

void addLargeRows(Report& report) {
  if (const std::string row = "Bricks: 512³, turning"; report.wants(row)) addFittingVolume(report, row);
  if (const std::string row = "Bricks: 32 GiB within 2 GiB"; report.wants(row)) addDenseVolume(report, row);
}

}  // namespace benchmark
