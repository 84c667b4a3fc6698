#include <Inventor/SoDB.h>
#include <Inventor/engines/SoCalculator.h>
#include <inventor_cuda/SoCudaNoise.h>
#include <inventor_cuda/SoCudaStatistics.h>

#include "tests/support/Arrays.h"
#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"

using namespace test;

namespace {

std::int64_t evaluationsFor(SoCudaNode& node) {
  return costOf(&Counters::evaluations, [&] { REQUIRE(node.getOutput()); });
}

const std::string chain = R"(
  DEF last SoCudaReduce {
    input DEF middle SoCudaMemset { input DEF first SoCudaNoise { dimensions 8 8 1 }  value 2  size 1 1 1 }
  })";

}  // namespace

TEST_CASE("a node runs when it is asked and a value upstream has changed, and at no other time") {
  CHECK(costOf(&Counters::evaluations, [] { const TestScene loaded(chain); }) == 0);
  const TestScene scene(chain);
  SoCudaNode& last = scene.get("last");
  CHECK(evaluationsFor(last) == 3);
  CHECK(evaluationsFor(last) == 0);

  scene.set("middle.value", "3");
  CHECK(evaluationsFor(last) == 2);
  scene.set("first.seed", "1");
  CHECK(evaluationsFor(scene.get("first")) == 1);
  CHECK(evaluationsFor(last) == 2);

  scene.set("first.seed", "1");
  scene.get("middle").touch();
  CHECK(evaluationsFor(last) == 0);
  scene.set("first.seed", "2");
  scene.set("first.seed", "1");
  CHECK(evaluationsFor(last) == 0);
}

TEST_CASE("an engine that repeats its value runs nothing") {
  const TestScene scene(
      R"iv(DEF noise SoCudaNoise { seed = DEF clock Calculator { expression "oa = floor(a)" } . oa })iv");
  CHECK(evaluationsFor(scene.get("noise")) == 1);
  scene.set("clock.a", "0.5");
  CHECK(evaluationsFor(scene.get("noise")) == 0);
  scene.set("clock.a", "1.5");
  CHECK(evaluationsFor(scene.get("noise")) == 1);
}

TEST_CASE("a shared input runs once, and a replaced one is noticed") {
  const TestScene scene(R"(
    DEF sum SoCudaReduce { input DEF ones SoCudaMemset { dimensions 5 1 1  value 1 } }
    DEF mean SoCudaReduce { input USE ones  operation MEAN }
    DEF twos SoCudaMemset { dimensions 5 1 1  value 2 })");
  CHECK(evaluationsFor(scene.get("sum")) + evaluationsFor(scene.get("mean")) == 3);
  scene.set("sum.input", &scene.get("twos"));
  CHECK(valuesOf(scene.get("sum")) == Values{10});
}

TEST_CASE("the matrix comes from the input unless the field is set") {
  const TestScene scene(R"(
    DEF fill SoCudaMemset {
      input DEF source SoCudaMemset { dimensions 2 2 1  matrix 2 0 0 0  0 3 0 0  0 0 -4 0  5 6 7 1 }
      value 1
    })");
  CHECK(layoutOf(scene.get("fill")).matrix ==
        inventor_cuda::Matrix{{{2, 0, 0, 5}, {0, 3, 0, 6}, {0, 0, -4, 7}, {0, 0, 0, 1}}});
  CHECK(statisticsOf(scene.get("fill")).integral == 4 * 24);
  scene.get("fill").matrix = SbMatrix::identity();
  CHECK(layoutOf(scene.get("fill")).matrix == inventor_cuda::identityMatrix);
  scene.get("fill").matrix.setIgnored(TRUE);
  CHECK(layoutOf(scene.get("fill")).matrix == layoutOf(scene.get("source")).matrix);
}

TEST_CASE("work follows the data, and an input from another context is copied over once") {
  const TestScene scene(R"(
    DEF follower SoCudaReduce {
      input DEF source SoCudaMemset {
        context SoCudaContext { device DEF device SoCudaDevice { type CPU } }
        dimensions 100 1 1  value 2
      }
    }
    DEF mover SoCudaReduce { input USE source  context SoCudaContext { } })");
  const auto runsOnGpu = [&](const char* name) {
    return scene.get(name).getDevice().value_or(inventor_cuda::DeviceProperties{}).isCuda();
  };
  CHECK(valuesOf(scene.get("follower")) == Values{200});
  CHECK_FALSE(runsOnGpu("follower"));
  CHECK(runsOnGpu("mover") == onGpu());
  CHECK(costOf(&Counters::bytesToDevice, [&] { CHECK(valuesOf(scene.get("mover")) == Values{200}); }) ==
        (onGpu() ? 400 : 0));
  scene.set("mover.operation", "MEAN");
  CHECK(costOf(&Counters::bytesToDevice, [&] { CHECK(valuesOf(scene.get("mover")) == Values{2}); }) == 0);

  scene.set("device.type", "AUTO");
  CHECK(runsOnGpu("follower") == onGpu());
  CHECK(valuesOf(scene.get("follower")) == Values{200});
  CHECK(valuesOf(scene.get("mover")) == Values{2});
}

TEST_CASE("a scene gives all its memory back") {
  CHECK(costOf(&Counters::bytesHeld, [] { statisticsOf(TestScene(chain).get("last")); }) == 0);
}

TEST_CASE("a copy into too little room is refused") {
  const TestScene scene(chain);
  std::array<float, 63> room{};
  Messages messages;
  CHECK_FALSE(scene.get("first").copyToHost(room.data(), sizeof(room)));
  CHECK_THAT(messages.takeOne(), mentions("256 bytes, and there is room for 252"));
}

TEST_CASE("an error is a value, which names the node that failed and the field") {
  const TestScene scene(
      R"(DEF last SoCudaConvert { input DEF blur SoCudaGaussian { sigma 1 -2 1  input SoCudaNoise { } } }
    DEF noise SoCudaNoise { context DEF small SoCudaContext { memoryLimit -1 } })");
  Messages messages;
  const inventor_cuda::NodeError error = scene.get("last").getError().value_or(inventor_cuda::NodeError());
  CHECK(error.origin == &scene.get("blur"));
  CHECK(error.field == "sigma");
  CHECK(error.cause == "-2 is out of range: it must be 0 or more");
  CHECK_THAT(messages.takeOne(), mentions("SoCudaGaussian \"blur\"") && mentions(error.detail()));
  CHECK(scene.get("noise").getError().value_or(inventor_cuda::NodeError()).holder == "SoCudaContext \"small\"");
  messages.takeOne();
  scene.set("blur.sigma", "1 2 1");
  CHECK_FALSE(scene.get("last").getError());
}

TEST_CASE("a whole number that is out of range keeps its digits in the message") {
  const TestScene scene("DEF counts SoCudaHistogram { bins 16777217  input SoCudaNoise { } }");
  CHECK_THAT(failureOf(scene.get("counts")), mentions("16777217 is out of range"));
}

TEST_CASE("a field that its node does not use may be out of range", "[fft]") {
  const TestScene scene("DEF filter SoCudaFftFilter { order 0  highCutoff 0  input SoCudaNoise { } }");
  CHECK(scene.get("filter").getOutput());
  scene.set("filter.profile", "BUTTERWORTH");
  CHECK_THAT(failureOf(scene.get("filter")), mentions("order: 0 is out of range: it must be above 0"));
}
