#include "interop/Faults.h"
#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Messages.h"

using namespace inventor_cuda;
using namespace test;

namespace {

/// A texture and a shape, so that both kinds of object are shared.
std::string sceneOn(const std::string& device) {
  return unitView + unlit + "DEF context SoCudaContext { device SoCudaDevice { " + device + R"( } }
    Separator {
      SoCudaTexture2 { input DEF image SoCudaNoise { context USE context  dimensions 37 21 1  components 3 } })" +
         unitSquare + R"(}
    Scale { scaleFactor 0.02 0.02 0.1 }
    SoCudaHeightField {
      input SoCudaNoise { context USE context  dimensions 30 30 1 }
      colorMap SoCudaColorMap { map VIRIDIS }
    })";
}

}  // namespace

TEST_CASE("kernels write OpenGL's objects in place, and the picture is the CPU's", "[gpu]") {
  Canvas canvas;
  const Picture expected = canvas.draw(TestScene(sceneOn("type CPU")));
  const TestScene scene(sceneOn("type CUDA"));
  const Counters before = SoCuda::getCounters();
  CHECK(canvas.draw(scene).differencesFrom(expected, 2) == 0);
  const Counters after = SoCuda::getCounters();
  CHECK(after.stagedHandOvers == before.stagedHandOvers);
  CHECK(after.registrations > before.registrations);
  CHECK(after.bytesToHost - before.bytesToHost < 1024);
}

TEST_CASE("where the driver refuses to share, the picture is the same and one notice gives the remedy",
          "[gpu][api-errors]") {
  const Fault fault = GENERATE(Fault::REGISTER, Fault::MAP);
  const bool hasWorkedBefore = GENERATE(false, true) && fault == Fault::MAP;
  CAPTURE(fault, hasWorkedBefore);
  const TestScene scene(sceneOn("type CUDA"));
  const Picture first = Canvas().draw(scene);
  scene.set("image.seed", "5");
  const Picture second = Canvas().draw(scene);

  Canvas canvas;
  if (hasWorkedBefore) canvas.draw(scene);
  scene.set("image.seed", "0");
  Messages messages;
  armedFault = fault;
  CHECK(canvas.draw(scene).differencesFrom(first) == 0);
  CHECK(armedFault == Fault::NONE);
  CHECK_THAT(messages.takeOne(), mentions("OpenGL renderer \"NVIDIA") && mentions("__NV_PRIME_RENDER_OFFLOAD=1"));

  scene.set("image.seed", "5");
  CHECK(costOf(&Counters::stagedHandOvers, [&] { CHECK(canvas.draw(scene).differencesFrom(second) == 0); }) == 1);
}

TEST_CASE("volumes and clouds are the CPU's, and stay so when the driver refuses to share", "[gpu][api-errors]") {
  const auto viewedOn = [](const std::string& device) {
    return unitView + "DirectionalLight { } DEF context SoCudaContext { device SoCudaDevice { type " + device + R"( } }
      SoCudaPointCloud { vertices SoCudaNoise { context USE context  dimensions 200 1 1  components 3 } }
      Scale { scaleFactor 0.1 0.1 0.1 }
      SoCudaVolume { input SoCudaGaussian { input SoCudaNoise { context USE context  dimensions 10 10 10 } } })";
  };
  const TestScene scene(viewedOn("CUDA"));
  const Picture expected = Canvas().draw(scene);
  CHECK(Canvas().draw(TestScene(viewedOn("CPU"))).differencesFrom(expected, 4) == 0);

  const Fault fault = GENERATE(Fault::REGISTER, Fault::MAP);
  Canvas canvas;
  Messages messages;
  const TestScene cloud(viewedOn("CUDA"));
  cloud.root().removeChild(5);
  if (fault == Fault::MAP) canvas.draw(cloud);
  // A MAP fault strikes as the cloud's pixels are mapped for the next frame, which costs nothing but a second try.
  armedFault = fault;
  if (fault == Fault::MAP) canvas.draw(cloud);
  for (int frame = 0; frame < 3; ++frame) CHECK(canvas.draw(scene).differencesFrom(expected) == 0);
  CHECK(messages.takeAll().size() == (fault == Fault::MAP ? 0 : 1));
  if (fault == Fault::REGISTER) return;
  scene.root().removeChild(3);
  armedFault = fault;
  const Picture volume = canvas.draw(scene);
  CHECK_THAT(messages.takeOne(), mentions("cannot share memory"));
  CHECK(volume.differencesFrom(Canvas().draw(scene)) == 0);
}

TEST_CASE("useGL FALSE goes through pinned memory, with no notice", "[gpu]") {
  const Picture expected = Canvas().draw(TestScene(sceneOn("type CUDA")));
  Canvas canvas;
  const TestScene scene(sceneOn("type CUDA  useGL FALSE"));
  CHECK(canvas.draw(scene).differencesFrom(expected) == 0);
  CHECK(SoCuda::getCounters().registrations == 0);
}
