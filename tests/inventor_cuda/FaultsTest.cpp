#include <Inventor/SoDB.h>
#include <Inventor/sensors/SoSensorManager.h>
#include <inventor_cuda/toolkit/scene/ObjectGraph.h>

#include <filesystem>
#include <optional>
#include <regex>

#include "interop/Faults.h"
#include "tests/support/Arrays.h"
#include "tests/support/Budgets.h"
#include "tests/support/FullScene.h"
#include "tests/support/Messages.h"
#include "tests/support/TempFolder.h"

using namespace inventor_cuda;
using namespace test;

namespace {

/// As a host does between two frames.
void runSensors() { SoDB::getSensorManager()->processDelayQueue(TRUE); }

/// Makes each step of one kind fail in turn while a new scene is drawn twice in a new window. Returns what was said
/// each time.
std::vector<std::vector<std::string>> failEachInTurn(Fault fault) {
  // Interpolated, each slice would take a million texels, and most of the time.
  const std::string text = std::regex_replace(fullScene, std::regex("SoCudaSlice \\{"), "$& interpolation NEAREST");
  std::optional<Canvas> canvas(std::in_place);
  const Picture expected = canvas->draw(TestScene(text));
  // A deleted scene's OpenGL objects go with the next frame.
  const TestScene empty("Separator { }");
  canvas->draw(empty);
  std::vector<std::vector<std::string>> said;
  for (int step = 0;; ++step) {
    CAPTURE(step);
    // A window that could not share never tries again.
    if (fault == Fault::REGISTER || fault == Fault::MAP) canvas.emplace();
    const Counters before = SoCuda::getCounters();
    {
      const TestScene scene(text);
      Messages messages;
      stepsBeforeFault = step;
      armedFault = fault;
      canvas->draw(scene);
      stepsBeforeFault = 0;
      if (armedFault.exchange(Fault::NONE) == fault) return said;

      runSensors();
      const Picture next = canvas->draw(scene);
      said.push_back(messages.takeAll());
      CAPTURE(said.back());
      CHECK(next.differencesFrom(expected) == 0);
    }
    canvas->draw(empty);
    CHECK(SoCuda::getCounters().bytesHeld == before.bytesHeld);
    CHECK(SoCuda::getCounters().registrations == before.registrations);
  }
}

void checkSaidOnce(const std::vector<std::vector<std::string>>& said, const std::string& words) {
  for (const std::vector<std::string>& messages : said) {
    CAPTURE(messages);
    CHECK(messages.size() == 1);
    if (!messages.empty()) CHECK_THAT(messages[0], mentions(words));
  }
}

/// Fails when it has counted down to 0.
int readsBeforeFault = -1;

/// A format whose files are all the same scan.
void addFailingFormat() {
  const auto read = [](const Box& box, void* samples) {
    if (std::exchange(readsBeforeFault, std::max(readsBeforeFault - 1, -1)) == 0)
      throw std::runtime_error("the disk has failed");
    auto* next = static_cast<float*>(samples);
    for (std::int64_t z = box.origin[2]; z < box.end(2); ++z) {
      for (std::int64_t y = box.origin[1]; y < box.end(1); ++y) {
        for (std::int64_t x = box.origin[0]; x < box.end(0); ++x)
          *next++ = static_cast<float>(x / 5 % 2 * (y / 7 % 2) * (z % 9));
      }
    }
  };
  const auto open = [=](const auto& /*file*/) {
    return FileFormat::Contents{{ElementType::FLOAT, {48, 48, 32}}, read};
  };
  [[maybe_unused]] static const bool isAdded =
      SoCuda::addFormat({.name = "failing", .extensions = {".failing"}, .open = open});
}

/// With no fault, each read fails in turn. The run after a failure must be right.
void failEachStepOfSave(Fault fault, const std::string& words, const std::string& name) {
  addFailingFormat();
  const TempFolder folder;
  const std::string text =
      "DEF grains SoCudaLabel { input SoCudaThreshold { input SoCudaGaussian { input SoCudaFile { filename \"" +
      folder.write("scan.failing", "") + "\" } } } }";
  const auto expected = copyOf(TestScene(text).get("grains"));
  const MemoryLimit limit(640 << 10);
  int step = 0;
  for (;; ++step) {
    CAPTURE(name, words, step);
    const TempFolder outputs;
    const std::int64_t heldBefore = SoCuda::getCounters().bytesHeld;
    {
      const TestScene scene(text);
      Messages messages;
      stepsBeforeFault = step;
      armedFault = fault;
      readsBeforeFault = fault == Fault::NONE ? step : -1;
      const bool isSaved = scene.get("grains").save(outputs / name);
      stepsBeforeFault = 0;
      const bool isSpared =
          fault == Fault::NONE ? std::exchange(readsBeforeFault, -1) >= 0 : armedFault.exchange(Fault::NONE) == fault;
      REQUIRE(isSaved == isSpared);
      if (isSpared) break;
      CHECK_THAT(messages.takeOne(), mentions(words));
      CHECK(std::filesystem::is_empty(outputs / "."));

      for (SoFieldContainer* object : viewer::objectsUnder(scene.root())) object->touch();
      CHECK((copyOf(scene.get("grains")) == expected));
    }
    CHECK(SoCuda::getCounters().bytesHeld <= heldBefore);
  }
  CHECK(step > 5);
}

}  // namespace

TEST_CASE("whichever allocation fails, there is one error, the next frame is right, and nothing leaks", "[fft]") {
  const auto said = failEachInTurn(Fault::ALLOCATE);
  CHECK(said.size() > 50);
  checkSaidOnce(said, "out of memory");
}

TEST_CASE("the same holds whichever launch fails", "[gpu]") {
  const auto said = failEachInTurn(Fault::LAUNCH);
  CHECK(said.size() > 40);
  checkSaidOnce(said, "a launch failed");
}

TEST_CASE("the same holds whichever registration fails", "[gpu][api-errors]") {
  const auto said = failEachInTurn(Fault::REGISTER);
  CHECK(said.size() > 10);
  checkSaidOnce(said, "cannot share memory");
}

TEST_CASE("the same holds whichever map fails", "[gpu][api-errors]") {
  const auto said = failEachInTurn(Fault::MAP);
  CHECK(said.size() > 5);
  checkSaidOnce(said, "cannot share memory");
}

TEST_CASE("whichever read or allocation of a save in tiles fails, there is one error, no file and no leak") {
  const std::string name = GENERATE("out.nrrd", "out.zarr");
  failEachStepOfSave(Fault::NONE, "the disk has failed", name);
  failEachStepOfSave(Fault::ALLOCATE, "out of memory", name);
}

TEST_CASE("the same holds whichever launch of that save fails", "[gpu][slow]") {
  failEachStepOfSave(Fault::LAUNCH, "a launch failed", GENERATE("out.nrrd", "out.zarr"));
}

TEST_CASE("a node that memory will never fit is tried twice, said once, and then left alone") {
  const TestScene scene("SoCudaHeightField { input DEF noise SoCudaNoise { dimensions 100000 100000 1000 } }");
  Canvas canvas;
  Messages messages;
  std::vector<SbUniqueId> ids;
  for (int frame = 0; frame < 4; ++frame) {
    canvas.draw(scene);
    ids.push_back(scene.get("noise").getNodeId());
    runSensors();
  }
  CHECK_THAT(messages.takeOne(), mentions("out of memory"));
  CHECK(ids[1] != ids[0]);
  CHECK(ids[3] == ids[1]);
}

TEST_CASE("a shortage after a second try that went well is said too") {
  const TestScene scene(unitView + "SoCudaHeightField { input SoCudaNoise { dimensions 4 4 1 } }");
  scene.bounds();
  Messages messages;
  for (int view = 0; view < 2; ++view) {
    Canvas canvas;
    armedFault = Fault::ALLOCATE;
    canvas.draw(scene);
    runSensors();
    canvas.draw(scene);
    CHECK_THAT(messages.takeOne(), mentions("out of memory"));
  }
}

TEST_CASE("a node may be deleted while its second try waits") {
  Messages messages;
  runSensors();
  {
    const TestScene scene("DEF noise SoCudaNoise { dimensions 100000 100000 1000 }");
    CHECK_FALSE(scene.get("noise").getOutput());
    CHECK(SoDB::getSensorManager()->isDelaySensorPending());
  }
  CHECK_FALSE(SoDB::getSensorManager()->isDelaySensorPending());
  messages.takeOne();
}
