
#include <fmt/format.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "tests/support/Budgets.h"
#include "tests/support/Canvas.h"
#include "tests/support/Messages.h"
#include "tests/support/TempFolder.h"

using namespace test;

namespace {

/// A close view, whose pixels are smaller than the samples of `waves`.
const std::string besideWaves =
    "PerspectiveCamera { position 95 -20 75  orientation 1 0.3 0.35 0.95  heightAngle 0.7  nearDistance 1  farDistance "
    "400 }"
    "DirectionalLight { direction 0.3 -0.2 -1 }";
const std::string waves = "(0.5 + sin(x / 5) * sin(y / 4 + z / 9) * cos(z / 3) / 3 + sin(x * y + z * z) / 20)";

std::string computed(const std::string& expression, const std::string& size = "130 70 40") {
  return fmt::format("SoCudaCalculator {{ dimensions {} expression \"{}\" }}", size, expression);
}

std::string cameraAbove(double x, double y, double height) {
  return fmt::format("DEF camera OrthographicCamera {{ position {:g} {:g} 5000  height {:g} farDistance 9000 }}", x, y,
                     height);
}

/// Draws as a window does, until the picture is whole.
Picture sharpened(Canvas& canvas, const TestScene& scene) {
  for (int frame = 0; frame < 2000; ++frame) {
    const SoCuda::Streaming streaming;
    Picture picture = canvas.draw(scene);
    if (!SoCuda::Streaming::isUnfinished()) return picture;
  }
  throw std::runtime_error("the picture does not settle");
}

}  // namespace

TEST_CASE("a picture from bricks at the full level is that of the whole") {
  const std::string haze = " colorMap SoCudaColorMap { map MAGMA  range 0.3 0.9  opacity [ 0, 0, 0.05, 0.6 ] }";
  const std::string values = " input " + computed(waves);
  const std::string three = fmt::format(
      R"(SoCudaCalculator {{ dimensions 130 70 40  expression [ "{}", "x / 130", "1 - {}" ] }})", waves, waves);
  const std::string labels = " input SoCudaLabel { input " + computed(waves + " > 0.66") + " }";
  const std::string shape = GENERATE_COPY(Catch::Generators::values<std::string>(
      {"SoCudaVolume {" + values + haze, "SoCudaVolume { mode MAXIMUM" + values, "SoCudaVolume { mode AVERAGE" + values,
       "SoCudaVolume { input SoCudaConvert { type UINT16  scale 4000 " + values + " }",
       "SoCudaVolume { input " + computed("y > 30 && y < 35 ? nan : " + waves) + haze,
       "SoCudaVolume { input SoCudaConvert { meaning CHANNELS  input " + three + " }",
       "SoCudaVolume { input SoCudaConvert { meaning COLORS  input " + three + " }", "SoCudaVolume {" + labels,
       "SoCudaVolume { input SoCudaGaussian {" + values + " }" + haze,
       "SoCudaVolume { input SoCudaNoise { dimensions 9 9 9  matrix 9 0 0 0  0 9 0 0  0 0 4 0  0 0 0 1 } } "
       "SoCudaVolume {" +
           values + haze}));
  CAPTURE(shape);
  Canvas canvas(240, 180);
  // With more, a GPU would take one brick.
  const MemoryLimit limit(1 << 30);
  const std::size_t brace = shape.rfind("SoCudaVolume");
  const TestScene scene(besideWaves + shape.substr(0, brace) + "DEF shape " + shape.substr(brace) + " }");
  const Picture whole = canvas.draw(scene);
  REQUIRE(whole.countOf(black) < 240 * 180 / 2);
  scene.set("shape.bricked", "TRUE");
  {
    const SoCuda::Streaming streaming;
    canvas.draw(scene);
    CHECK(SoCuda::Streaming::isUnfinished());
  }
  // Rounding moves a few steps across the rim of a hole or a label, where a GPU's weights have eight bits.
  CHECK(canvas.draw(scene).differencesFrom(whole, 2) <= (shape.find("Label") != std::string::npos ? 200 : 20));
}

TEST_CASE("a slice from bricks is that of the whole") {
  const std::string fields = GENERATE("index 7", "axis Y  index 30", "plane 0.3 0.2 1 35");
  const std::string smooth = "sin(x / 15) * sin(y / 14 + z / 19)";
  CAPTURE(fields);
  Canvas canvas(240, 180);
  const MemoryLimit limit(64 << 20);
  const TestScene scene(besideWaves + "DEF shape SoCudaSlice { " + fields + " input " + computed(smooth) + " }");
  const Picture whole = canvas.draw(scene);
  REQUIRE(whole.countOf(black) < 240 * 180 * 9 / 10);
  const std::vector<Picked> before = picksAt(scene, 32, 32);
  scene.set("shape.bricked", "TRUE");
  CHECK(canvas.draw(scene).differencesFrom(whole, 2) == 0);
  const std::vector<Picked> after = picksAt(scene, 32, 32);
  REQUIRE(after.size() == before.size());
  for (std::size_t index = 0; index < after.size(); ++index)
    CHECK(after[index].detail.getValue() == before[index].detail.getValue());
}

TEST_CASE("a volume far beyond the budget shows single samples from close by, and keeps to the budget") {
  Canvas canvas;
  const MemoryLimit limit(12 << 20);
  const std::string shape = GENERATE("SoCudaVolume { mode MAXIMUM", "SoCudaSlice { interpolation NEAREST");
  const TestScene scene(cameraAbove(1200, 1200, 2400) + shape + " colorMap SoCudaColorMap { range 0 1 } input " +
                        computed("x % 2", "2400 2400 2") + " }");
  takePeak();
  CHECK(isNear(canvas.draw(scene).at(0.5, 0.5), {128, 128, 128}));
  scene.set("camera.height", "64");
  for (const int x : {100, 2200, 700, 100}) {
    scene.set("camera.position", fmt::format("{:g} {} 5000", x - 0.5, x));
    const Picture close = canvas.draw(scene);
    for (int column = 0; column < 64; ++column) CHECK(isNear(close.pixel(column, 9), column % 2 == 0 ? black : white));
  }
  CHECK(takePeak() <= 12 << 20);
}

TEST_CASE("a view that needs more bricks than fit gets a coarser level, and the finer one again when it fits") {
  Canvas canvas(256, 256);
  const MemoryLimit limit(8 << 20);
  const TestScene scene(cameraAbove(127.5, 127.5, 256) +
                        "SoCudaVolume { mode MAXIMUM  colorMap SoCudaColorMap { range 0 1 } input " +
                        computed("x % 2 * (1 - (y + z) / 1e5)", "256 256 24") + " }");
  const bool streams = GENERATE(false, true);
  const auto draw = [&] { return streams ? sharpened(canvas, scene) : canvas.draw(scene); };
  Messages messages;
  const Picture all = draw();
  // A window shows what it has, and a picture that is kept should tell.
  if (!streams) CHECK_THAT(messages.takeOne(), mentions("a coarser level than the view needs"));
  if (streams) CHECK(SoCuda::Streaming::lacksRoom());
  for (int x = 0; x < 256; x += 7) CHECK(isNear(all.pixel(x, x), {128, 128, 128}));
  scene.set("camera.height", "32");
  const Picture close = draw();
  if (streams) CHECK_FALSE(SoCuda::Streaming::lacksRoom());
  CHECK(close.pixel(124, 9)[0] > 230);
  CHECK(close.pixel(132, 9)[0] < 25);
}

TEST_CASE("filters run on a coarse level and say so, and labels come from the full data") {
  Canvas canvas(32, 32);
  const MemoryLimit limit(1 << 30);
  const std::string stripes = computed("x % 4 == 1", "256 256 8");
  const std::string shape = "SoCudaVolume { bricked TRUE  colorMap SoCudaColorMap { range 0 1  opacity 1 } input ";
  const TestScene blurred(cameraAbove(128, 128, 256) + shape + "SoCudaGaussian { sigma 8 8 8  input " + stripes +
                          "} mode AVERAGE }");
  CHECK(isNear(sharpened(canvas, blurred).at(0.5, 0.5), {64, 64, 64}));
  CHECK(SoCuda::Streaming::showsPreview());
  {
    Messages messages;
    canvas.draw(blurred);
    CHECK_THAT(messages.takeOne(), mentions("the picture is a preview"));
  }
  blurred.set("camera.height", "16");
  CHECK(isNear(sharpened(canvas, blurred).at(0.5, 0.5), {64, 64, 64}));
  CHECK_FALSE(SoCuda::Streaming::showsPreview());

  // Two blocks, and a thread between them that no coarse level has.
  const TestScene labelled(
      cameraAbove(128, 128, 256) +
      "SoCudaVolume { bricked TRUE  lighting FALSE  input SoCudaLabel { input SoCudaThreshold { level 0.9  input " +
      computed("abs(x - 128) > 30 || (y == 100 && z == 0)", "256 256 32") + "} } }");
  const Picture blocks = sharpened(canvas, labelled);
  CHECK(blocks.at(0.1, 0.5) != black);
  CHECK(isNear(blocks.at(0.1, 0.5), blocks.at(0.9, 0.5)));
  CHECK_FALSE(SoCuda::Streaming::showsPreview());
}

TEST_CASE("labels are not averaged, whether a colour map or a later node says what they are") {
  const std::string stripes = computed("x % 8 == 7 ? 200 : 2", "256 256 8");
  const std::string map = "colorMap SoCudaColorMap { map LABELS } input ";
  const std::string shape = GENERATE("SoCudaSlice { ", "SoCudaVolume { lighting FALSE ");
  const std::string input = GENERATE_COPY(map + stripes, map + "SoCudaConvert { type UINT8  input " + stripes + " }",
                                          "input SoCudaConvert { meaning LABELS  type UINT8  input " + stripes + " }");
  CAPTURE(shape, input);
  Canvas canvas(32, 32);
  const MemoryLimit limit(1 << 30);
  const TestScene scene(cameraAbove(128, 128, 256) + shape + " bricked TRUE " + input + " }");
  const auto coarse = sharpened(canvas, scene).at(0.5, 0.5);
  scene.set("camera.height", "2");
  CHECK(isNear(coarse, sharpened(canvas, scene).at(0.5, 0.5), 12));
}

TEST_CASE("bricks give way to work that needs their room") {
  Canvas canvas(256, 256);
  const MemoryLimit limit(16 << 20);
  const TestScene scene(cameraAbove(127.5, 127.5, 256) +
                        "SoCudaVolume { bricked TRUE  mode MAXIMUM  colorMap SoCudaColorMap { range 0 1 } input " +
                        computed("x % 2 * (1 - (y + z) / 1e5)", "256 256 24") +
                        " } DEF large SoCudaMemset { dimensions 1024 1024 3  value 1 }");
  const Picture before = sharpened(canvas, scene);
  REQUIRE(scene.get("large").getFreeBudget() < 12 << 20);
  CHECK(scene.get("large").getOutput());
  scene.set("large.dimensions", "1 1 1");
  CHECK(scene.get("large").getOutput());
  CHECK(sharpened(canvas, scene).differencesFrom(before, 0) == 0);
}

TEST_CASE("a new range or colour reads no brick again, and a pick has the full data's value") {
  Canvas canvas;
  const TestScene scene(
      cameraAbove(64, 32, 64) +
      "SoCudaVolume { bricked TRUE  mode MAXIMUM  colorMap DEF map SoCudaColorMap { range 0 200 } input " +
      computed("x + z / 100") + " }");
  CHECK(isNear(canvas.draw(scene).at(0.5, 0.5), {82, 82, 82}));
  const std::int64_t evaluations = SoCuda::getCounters().evaluations;
  scene.set("map.range", "32 96");
  CHECK(isNear(canvas.draw(scene).at(0.5, 0.5), {130, 130, 130}, 3));
  CHECK(SoCuda::getCounters().evaluations == evaluations);
  const std::vector<Picked> picks = picksAt(scene, 10, 32);
  REQUIRE(picks.size() == 1);
  const SbVec3i32 index = picks[0].detail.getIndex();
  CHECK(index[2] == 39);
  CHECK(picks[0].detail.getValue() == Approx(index[0] + 0.39));
}

TEST_CASE("dots that averaging loses still give a range") {
  Canvas canvas;
  const MemoryLimit limit(32 << 20);
  const TestScene scene(cameraAbove(99.5, 99.5, 8) +
                        "SoCudaSlice { interpolation NEAREST  input SoCudaConvert { type INT16  input " +
                        computed("x == 100 && y == 100", "8200 8200 1") + " } }");
  const Picture close = canvas.draw(scene);
  CHECK(close.pixel(36, 36) == white);
  CHECK(close.pixel(20, 36) == black);
}

TEST_CASE("while streaming, frames go on though the disk does not answer, and a brick that fails is an error") {
  static std::atomic<bool> hangs;
  static std::atomic<bool> fails;
  static std::atomic<int> openings;
  hangs = fails = false;
  const auto read = [](const inventor_cuda::Box& box, void* host) {
    while (hangs) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (fails) throw inventor_cuda::Error("the disk has failed");
    for (std::int64_t sample = 0; sample < box.sampleCount(); ++sample)
      static_cast<std::uint8_t*>(host)[sample] = (box.origin[0] + sample % box.size[0]) % 2 * 255;
  };
  static const bool isAdded =
      SoCuda::addFormat({"slow", {".slow"}, [read](const std::filesystem::path& /*file*/) {
                           ++openings;
                           return inventor_cuda::FileFormat::Contents{{ElementType::UINT8, {2400, 2400, 2}}, read};
                         }});
  REQUIRE(isAdded);
  const TempFolder folder;
  Canvas canvas;
  const MemoryLimit limit(16 << 20);
  const TestScene scene(cameraAbove(1200, 1200, 2400) +
                        "SoCudaVolume { bricked TRUE  mode MAXIMUM  colorMap SoCudaColorMap { range 0 255 } input "
                        "DEF scaled SoCudaConvert { type UINT8  input SoCudaFile { filename \"" +
                        folder.write("a.slow", "?") + "\" } } }");
  sharpened(canvas, scene);
  hangs = true;
  scene.set("camera.height", "64");
  for (int frame = 0; frame < 3; ++frame) {
    scene.set("camera.position", fmt::format("{:g} 1200 5000", 1199.5 + 2 * frame));
    const SoCuda::Streaming streaming;
    CHECK(isNear(canvas.draw(scene).at(0.5, 0.5), {128, 128, 128}));
    CHECK(SoCuda::Streaming::isUnfinished());
  }
  const int openingsBefore = openings;
  // The edit cancels the reads that wait.
  scene.set("scaled.shift", "0.25");
  const std::jthread disk([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    hangs = false;
  });
  CHECK(sharpened(canvas, scene).pixel(33, 9) == white);
  CHECK(openings == openingsBefore);

  fails = true;
  Messages messages;
  scene.set("camera.position", "300 300 5000");
  CHECK(canvas.draw(scene).countOf(black) == 64 * 64);
  CHECK_THAT(messages.takeOne(), mentions("a.slow") && mentions("the disk has failed"));
}
