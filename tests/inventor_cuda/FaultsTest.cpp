#include <Inventor/SoDB.h>
#include <Inventor/sensors/SoSensorManager.h>

#include <optional>
#include <regex>

#include "interop/Faults.h"
#include "tests/support/Arrays.h"
#include "tests/support/FullScene.h"
#include "tests/support/Messages.h"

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
