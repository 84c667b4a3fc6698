#include <Inventor/engines/SoCalculator.h>
#include <Inventor/nodes/SoCube.h>
#include <Inventor/nodes/SoText2.h>
#include <inventor_cuda/SoCudaStatistics.h>

#include <limits>

#include "tests/support/Arrays.h"
#include "tests/support/Messages.h"

using namespace test;

namespace {

const std::string drivenCube = R"(
  DEF cube Cube {
    width = DEF figures SoCudaStatistics { input DEF data SoCudaBufferObject { values [ 1, 2, 6 ] } } . max
  })";

}  // namespace

TEST_CASE("each output of the engine drives an ordinary field") {
  const TestScene scene(drivenCube);
  const double missing = std::numeric_limits<double>::quiet_NaN();
  const Ref<SoCudaBufferObject> data = bufferOf({ElementType::FLOAT, {5, 1, 1}}, {1, missing, 3, 7, 9});
  data->matrix.set("2 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1");
  scene.set("figures.input", data.get());

  const auto [output, expected] = GENERATE(table<const char*, double>({{"min", 1},
                                                                       {"max", 9},
                                                                       {"sum", 20},
                                                                       {"mean", 5},
                                                                       {"stddev", std::sqrt(10.0)},
                                                                       {"count", 4},
                                                                       {"nanCount", 1},
                                                                       {"integral", 40}}));
  SoSFFloat& height = scene.get<SoCube>("cube").height;
  height.connectFrom(scene.get<SoEngine>("figures").getOutput(output));
  CHECK(height.getValue() == Approx(expected));
}

TEST_CASE("the engine follows its input, and brings only its figures to the host") {
  const TestScene scene(drivenCube);
  const SoSFFloat& width = scene.get<SoCube>("cube").width;
  CHECK(width.getValue() == 6);
  scene.set("data.values", "[ 8, 2, 6 ]");
  const std::int64_t bytes = costOf(&Counters::bytesToHost, [&] { CHECK(width.getValue() == 8); });
  CHECK(bytes == static_cast<std::int64_t>(onGpu() ? sizeof(inventor_cuda::Statistics) : 0));
}

TEST_CASE("the engine's outputs stay finite, so that the scene can be saved and read") {
  const TestScene scene(drivenCube);
  const double value = GENERATE(std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity());
  scene.set("figures.input", bufferOf({ElementType::FLOAT, {1, 1, 1}}, {value}).get());
  const float expected = std::isnan(value) ? 0 : std::numeric_limits<float>::max();
  CHECK(scene.get<SoCube>("cube").width.getValue() == expected);
  CHECK(TestScene(scene.written()).get<SoCube>("cube").width.getValue() == expected);
}

TEST_CASE("a hold keeps a scene from computing while it loads") {
  std::unique_ptr<TestScene> scene;
  CHECK(costOf(&Counters::evaluations, [&] {
          const SoCuda::EngineHold hold;
          scene = std::make_unique<TestScene>(
              "DEF label Text2 { string = SoCudaStatistics { input DEF data SoCudaMemset { value 4 } } . max }");
          scene->set("data.value", "5");
        }) <= 1);
  CHECK(scene->get<SoText2>("label").string[0] == "5");
}

TEST_CASE("an engine that is deleted computes nothing, and a hold lets it go") {
  const auto makeAndDelete = [] {
    const TestScene scene("DEF noise SoCudaNoise { }");
    const Ref<SoCudaStatistics> engine(new SoCudaStatistics);
    engine->input = &scene.get("noise");
  };
  CHECK(costOf(&Counters::evaluations, makeAndDelete) == 0);
  const SoCuda::EngineHold hold;
  CHECK(costOf(&Counters::evaluations, makeAndDelete) == 0);
}

TEST_CASE("a node that its own statistics drive is a cycle") {
  const TestScene scene(R"(
    DEF noise SoCudaNoise { }
    DEF cube Cube { width = DEF figures SoCudaStatistics { input USE noise } . count })");
  SoField& seed = *scene.get("noise").getField("seed");
  Messages messages;
  seed.connectFrom(&scene.get<SoCudaStatistics>("figures").count);
  CHECK(scene.get<SoCube>("cube").width.getValue() == 0);
  CHECK_FALSE(scene.get("noise").getOutput());
  CHECK_THAT(messages.takeOne(), mentions("SoCudaNoise \"noise\"") && mentions("seed") && mentions("cycle"));
  scene.set("noise.seed", "1");
  CHECK(scene.get<SoCube>("cube").width.getValue() == 65536);
}
