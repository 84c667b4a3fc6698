#include <inventor_cuda/SoCudaMonitor.h>

#include "tests/support/Arrays.h"

using namespace test;

namespace {

SoCudaMonitor::LastRun lastRunOf(const SoFieldContainer& object) {
  const std::optional<SoCudaMonitor::LastRun> run = SoCudaMonitor::getLastRun(object);
  if (!run) throw std::runtime_error("it has no runs");
  return *run;
}

}  // namespace

TEST_CASE("the monitor runs nothing, and has times only while they are wanted") {
  const TestScene scene("DEF last SoCudaConvert { input DEF noise SoCudaNoise { } } DEF cube Cube { }");
  CHECK_FALSE(SoCudaMonitor::getLastRun(scene.get<SoNode>("cube")));
  CHECK(lastRunOf(scene.get("last")).version == 0);
  valuesOf(scene.get("last"));
  CHECK_FALSE(lastRunOf(scene.get("last")).milliseconds);

  SoCudaMonitor::setTiming(true);
  const std::uint64_t before = lastRunOf(scene.get("last")).version;
  scene.set("noise.seed", "1");
  CHECK(lastRunOf(scene.get("last")).version == before);
  valuesOf(scene.get("last"));
  SoCudaMonitor::setTiming(false);
  CHECK(lastRunOf(scene.get("last")).version != before);
  for (const char* name : {"last", "noise"}) CHECK(lastRunOf(scene.get(name)).milliseconds > 0.0);
}

TEST_CASE("a node that has released its memory gives the same result again, as do those after it") {
  const TestScene scene(R"(
    DEF last SoCudaConvert { input SoCudaConvert { input DEF noise SoCudaNoise { dimensions 100 100 1 } } }
    DEF buffer SoCudaBufferObject { values [ 1, 2 ] })");
  const Values expected = valuesOf(scene.get("last"));
  CHECK(costOf(&Counters::bytesHeld, [&] { SoCudaMonitor::releaseMemory(scene.get("noise")); }) <= -40'000);
  CHECK(costOf(&Counters::evaluations, [&] { CHECK(valuesOf(scene.get("noise")) == expected); }) == 1);
  CHECK(valuesOf(scene.get("last")) == expected);

  valuesOf(scene.get("buffer"));
  SoCudaMonitor::releaseMemory(scene.get("buffer"));
  CHECK(valuesOf(scene.get("buffer")) == Values{1, 2});
}

TEST_CASE("an iteration releases its state too") {
  const TestScene scene(R"(DEF loop SoCudaIterate { initial SoCudaMemset { dimensions 100 100 1 }  steps 3
    state DEF s SoCudaState { }  next SoCudaCalculator { a USE s  expression "a + 1" } })");
  const Values expected = valuesOf(scene.get("loop"));
  CHECK(costOf(&Counters::bytesHeld, [&] { SoCudaMonitor::releaseMemory(scene.get("loop")); }) <= -40'000);
  CHECK(valuesOf(scene.get("loop")) == expected);
}
