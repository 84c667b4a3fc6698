#include <inventor_cuda/SoCudaBufferObject.h>
#include <inventor_cuda/SoCudaKernel.h>

#include "tests/support/Arrays.h"
#include "tests/support/FullScene.h"
#include "tests/support/Messages.h"
#include "tests/support/Process.h"

using namespace inventor_cuda;
using namespace test;

namespace {

/// It stops late, so that the host has queued the rest of the frame by then.
const std::string faultyKernel = R"(
  DEF faulty SoCudaKernel { fields [ SFBool Faults ]  dimensions 8 8 1
    source "out = x; if (Faults) { for (int nap = 0; nap < 200; ++nap) __nanosleep(1000000); __trap(); }" })";

const std::string unharmed = unlit + R"(
  Separator { Translation { translation 0.8 0 9 }  Scale { scaleFactor 0.1 0.1 1 }  BaseColor { rgb 1 0 0 })" +
                             unitSquare + R"(}
  Separator { Translation { translation 0.9 0 9 }  Scale { scaleFactor 0.1 0.1 1 }
    SoCudaTexture2 { input DEF onCpu SoCudaMemset { context SoCudaContext { device SoCudaDevice { type CPU } }
                                                    type UINT8  dimensions 2 2 1  value 0 }
                     colorMap SoCudaColorMap { colors [ 0 0 1, 0 1 0 ]  range 0 1 } })" +
                             unitSquare + "}";

}  // namespace

TEST_CASE("a kernel in a scene faults", "[.][alone][gpu]") {
  SoCuda::init();
  SoCuda::setDefaultDevice(SoCudaDevice::CUDA);
  SoCudaKernel::setAllTrusted(true);
  const TestScene scene(fullScene + "Separator { Translation { translation 5 5 0 } SoCudaHeightField { input" +
                        faultyKernel + "} } DEF filled SoCudaBufferObject { dimensions 1 1 1 }" + unharmed);
  const float number = 7;
  scene.get<SoCudaBufferObject>("filled").copyFromHost(&number, sizeof(number));
  Canvas canvas;
  CHECK(canvas.draw(scene).at(0.95, 0.05) == blue);

  Messages messages;
  scene.set("faulty.Faults", "TRUE");
  scene.set("onCpu.value", "1");
  for (int frame = 0; frame < 4; ++frame) {
    const Picture picture = (frame < 3 ? canvas.draw(scene) : Canvas().draw(scene));
    CHECK(picture.at(0.85, 0.05) == red);
    CHECK(picture.at(0.95, 0.05) == green);
    scene.set("image.seed", std::to_string(frame + 1));
    scene.set("scan.sigma", std::to_string(frame + 2) + " 1 1");
    scene.bounds();
  }
  CHECK_THAT(messages.takeOne(), mentions("a kernel has faulted") && mentions("restarts"));
  CHECK_FALSE(scene.get("image").getOutput());
  CHECK_THAT(scene.get("image").getErrorMessage(), mentions("a kernel has faulted"));

  const TempFolder folder;
  REQUIRE(SoCuda::writeScene(folder / "saved.iv", scene.root()));
  CHECK_THAT(messages.takeOne(), mentions("\"filled\""));
  const Outcome reopened =
      Process(ivcudaCommand({"run", folder / "saved.iv", "--device", "cpu", "--print", "weights", "--print", "scan"}))
          .wait();
  CAPTURE(reopened.err);
  CHECK(reopened.status == 0);
  CHECK_THAT(reopened.out, mentions("\"max\":0.5"));
}

TEST_CASE("after a kernel's fault, one node says so, the rest draws and saves, and the program ends well",
          "[gpu][api-errors]") {
  const Outcome outcome = runAlone("a kernel in a scene faults");
  CAPTURE(outcome.out, outcome.err);
  CHECK(outcome.status == 0);
}

TEST_CASE("ivcuda outlives a kernel's fault, and fails with one message", "[gpu][api-errors]") {
  const TempFolder folder;
  const std::string scene = folder.write(
      "scene.iv", "#Inventor V2.1 ascii\n" + fullScene + "SoCudaHeightField { input" + faultyKernel + "}" + unharmed);
  const Outcome outcome =
      ivcuda({"render", scene, "-o", folder / "out.png", "--trust", "--set", "faulty.Faults=TRUE", "--frames", "3"});
  CAPTURE(outcome.err);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("a kernel has faulted"));
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
}
