#include <Inventor/SoDB.h>
#include <Inventor/sensors/SoSensorManager.h>

#include "interop/Faults.h"
#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Messages.h"

using namespace inventor_cuda;
using namespace test;

namespace {

/// Every way to draw, and every kind of compute node that needs no compiler.
const std::string fullScene = unitView + R"(
  DirectionalLight { }
  DEF image SoCudaNoise { dimensions 12 10 1 }
  DEF scan SoCudaGaussian { input SoCudaNoise { dimensions 8 8 8 } }
  DEF weights SoCudaBufferObject { dimensions 3 1 1  values [ 0.25, 0.5, 0.25 ] }
  Separator {
    Scale { scaleFactor 0.3 0.3 1 }
    SoCudaTexture2 { input SoCudaFft { input USE image }  colorMap SoCudaColorMap { map MAGMA  scale LOG } })" +
                              unitSquare + R"(}
  Separator {
    Translation { translation 0.35 0 0 }  Scale { scaleFactor 0.025 0.025 0.025 }
    SoCudaHeightField {
      input SoCudaIterate { initial SoCudaFftFilter { input USE image  cutoff 0.2 }  state DEF state SoCudaState { }
                            next SoCudaConvolution { input USE state  kernel USE weights }  steps 3 }
      colorMap SoCudaColorMap { map VIRIDIS  legend "height" }
    }
    Translation { translation 0 14 0 }
    SoCudaSlice { input SoCudaMedian { input USE scan } }
    SoCudaSlice { input SoCudaGradient { input USE scan  magnitude TRUE }  colorMap SoCudaColorMap { opacity [ 0, 1 ] } }
    Translation { translation -12 0 0 }
    SoCudaVolume { input SoCudaConvert { input USE scan  type UINT8  scale 255 } }
    Translation { translation 0 12 0 }
    SoCudaIsosurface { input USE scan  level = SoCudaStatistics { input USE scan } . mean }
    Translation { translation 12 0 0 }
    SoCudaHeightField { input SoCudaMatrixProduct {
      a SoCudaExtract { input SoCudaSeismic { input USE image }  size 8 8 1 }
      b SoCudaReduce { input USE scan  axis Z } } }
  }
  Separator {
    Translation { translation 0.7 0.7 0 }  Scale { scaleFactor 0.3 0.3 0.3 }
    SoCudaPointCloud { vertices DEF points SoCudaNoise { dimensions 30 1 1  components 3 }  colorMap SoCudaColorMap { } }
    Translation { translation 0 -1.1 0 }
    SoCudaShape { shapeType TRIANGLES  vertices SoCudaMemset { input USE points  value 0.5  size 1 1 1 }
                  colors SoCudaHistogram { input USE image  bins 30 }  colorMap SoCudaColorMap { } }
  })";

/// As a host does between two frames.
void runSensors() { SoDB::getSensorManager()->processDelayQueue(TRUE); }

}  // namespace

TEST_CASE("whichever allocation fails, there is one error, the next frame is right, and nothing leaks", "[fft]") {
  Canvas canvas;
  const Picture expected = canvas.draw(TestScene(fullScene));
  // A deleted scene's OpenGL objects go with the next frame.
  const TestScene empty("Separator { }");
  canvas.draw(empty);
  int step = 0;
  for (bool hasStruck = true; hasStruck; ++step) {
    CAPTURE(step);
    const Counters before = SoCuda::getCounters();
    {
      const TestScene scene(fullScene);
      Messages messages;
      stepsBeforeFault = step;
      armedFault = Fault::ALLOCATE;
      canvas.draw(scene);
      hasStruck = armedFault.exchange(Fault::NONE) == Fault::NONE;
      stepsBeforeFault = 0;

      runSensors();
      const Picture next = canvas.draw(scene);
      const std::string error = hasStruck ? messages.takeOne() : "out of memory";
      CAPTURE(error);
      CHECK_THAT(error, mentions("out of memory"));
      CHECK(next.differencesFrom(expected) == 0);
    }
    canvas.draw(empty);
    CHECK(SoCuda::getCounters().bytesHeld == before.bytesHeld);
    CHECK(SoCuda::getCounters().registrations == before.registrations);
  }
  CHECK(step > 50);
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
