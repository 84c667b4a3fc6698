#include <Inventor/nodes/SoCube.h>

#include "interop/Faults.h"
#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Messages.h"

using namespace test;

namespace {

struct Mistake {
  std::string node;  ///< Named `bad`, and an image once it is corrected.
  std::string field;
  std::string cause;
  std::string correction;
};

/// A red sphere on the left, and `node` as a white surface on the right.
std::string sceneAround(const std::string& node) {
  return unitView + unlit + R"(
    Separator { BaseColor { rgb 1 0 0 } Translation { translation 0.25 0.5 0 } Sphere { radius 0.2 } }
    Translation { translation 0.5 0 0 }
    DEF surface SoCudaHeightField { height 1  input DEF after SoCudaMemset { size 1 1 1  input DEF bad )" +
         node + " } }";
}

/// Draws twice, to see that the message is not repeated.
std::string checkFailure(Canvas& canvas, const TestScene& scene) {
  Messages messages;
  canvas.draw(scene);
  const Picture picture = canvas.draw(scene);
  CHECK(picture.at(0.25, 0.5) == red);
  CHECK(picture.countOf(white) == 0);
  return messages.takeOne();
}

}  // namespace

TEST_CASE("a bad field gives one message, the rest draws, and correcting it recovers", "[fft]") {
  const std::string image = "input SoCudaNoise { dimensions 4 4 1 }";
  const Mistake mistake = GENERATE_COPY(values<Mistake>({
      {"SoCudaFile { filename \"no-such.npy\" }", "filename", "no-such.npy\": No such file", "data/chart.png"},
      {"SoCudaFile { filename \"LICENSE\" }", "filename", "none of the known formats", "data/chart.png"},
      {"SoCudaFile { filename \"data\" }", "filename", "directory", "data/chart.png"},
      {"SoCudaFile { }", "filename", "no file is named", "data/chart.png"},
      {"SoCudaNoise { dimensions 4 -4 1 }", "dimensions", "4 x -4 x 1 is negative", "4 4 1"},
      {"SoCudaNoise { dimensions 2000000000 2000000000 2000000000 }", "dimensions", "overflow", "4 4 1"},
      {"SoCudaNoise { dimensions 1000000 1000000 100 }", "dimensions", "400000000000000 bytes", "4 4 1"},
      {"SoCudaBufferObject { dimensions 1000000 1000000 100 }", "dimensions", "out of memory", "4 4 1"},
      {"SoCudaMemset { dimensions 1000000 1000000 100 }", "dimensions", "out of memory", "4 4 1"},
      {"SoCudaNoise { components 5 }", "components", "from 1 to 4", "1"},
      {"SoCudaNoise { matrix 1 0 0 5  0 1 0 0  0 0 1 0  0 0 0 1 }", "matrix", "last row",
       "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"},
      {"SoCudaNoise { context Cube { } }", "context", "Cube is not an SoCudaContext", "SoCudaContext { }"},
      {"SoCudaBufferObject { dimensions 2 2 1  values [ 1, 2, 3 ] }", "values", "3 numbers", "[ 1, 2, 3, 4 ]"},
      {"SoCudaExtract { " + image + " origin 0 9 0 }", "origin", "y = 9 is outside", "0 0 0"},
      {"SoCudaExtract { " + image + " size 5 4 1 }", "size", "ends at x = 5", "4 4 1"},
      {"SoCudaExtract { " + image + " step 1 0 1 }", "step", "0 is out of range", "1 1 1"},
      {"SoCudaGaussian { " + image + " sigma 1 -2 1 }", "sigma", "-2 is out of range", "1 1 1"},
      {"SoCudaGaussian { " + image + " sigma 1e30 1 1 }", "sigma", "out of range", "1 1 1"},
      {"SoCudaConvolution { " + image + " }", "kernel", "empty", "SoCudaNoise { dimensions 3 3 1 }"},
      {"SoCudaConvolution { " + image + " separable TRUE  kernel SoCudaNoise { dimensions 3 3 1 } }", "kernel",
       "one line of weights", "SoCudaNoise { dimensions 3 1 1 }"},
      {"SoCudaMedian { " + image + " size 3 0 3 }", "size", "each side is 1 or more", "3 3 3"},
      {"SoCudaMedian { " + image + " size 2000000000 2000000000 1 }", "size", "at most 1048576", "3 3 3"},
      {"SoCudaSeismic { input SoCudaFft { " + image + " } }", "input", "must be real",
       "SoCudaNoise { dimensions 4 4 1 }"},
      {"SoCudaGradient { input SoCudaNoise { dimensions 4 4 1  matrix 1 0 0 0  2 0 0 0  0 0 1 0  0 0 0 1 }  magnitude "
       "TRUE }",
       "input", "singular", "SoCudaNoise { dimensions 4 4 1 }"},
      {"SoCudaCalculator { dimensions 4 4 1  expression \"x +* y\" }", "expression", "column 4: expected a number",
       "\"x\""},
      {"SoCudaCalculator { dimensions 4 4 1  expression \"b\" }", "b", "the expression uses it",
       "SoCudaNoise { dimensions 4 4 1 }"},
      {"SoCudaCalculator { expression \"x\" }", "dimensions", "with no input", "4 4 1"},
      {"SoCudaCalculator { a SoCudaNoise { dimensions 4 4 1 }  b SoCudaNoise { dimensions 4 3 1 }  expression \"a + "
       "b\" }",
       "b", "4 x 3 x 1, does not match 4 x 4 x 1", "SoCudaNoise { dimensions 4 1 1 }"},
      {"SoCudaMemset { " + image + " origin 4 0 0 }", "origin", "x = 4 is outside", "0 0 0"},
      {"SoCudaMemset { " + image + " size 1 5 1 }", "size", "ends at y = 5", "1 1 1"},
      {"SoCudaMemset { " + image + " size -1 1 1 }", "size", "0 or more", "1 1 1"},
      {"SoCudaMemset { " + image + " value [ 1, 2 ] }", "value", "2 numbers", "1"},
      {"SoCudaFftFilter { }", "input", "empty", "SoCudaNoise { }"},
      {"SoCudaFftFilter { input DEF box Cube { } }", "input", "Cube \"box\" is not a compute node", "SoCudaNoise { }"},
      {"SoCudaFftFilter { input USE bad }", "input", "cycle", "SoCudaNoise { }"},
      {"SoCudaFftFilter { " + image + " cutoff 0 }", "cutoff", "0 is out of range", "0.2"},
      {"SoCudaFftFilter { " + image + " cutoff -0.5 }", "cutoff", "-0.5 is out of range", "0.2"},
      {"SoCudaFftFilter { " + image + " cutoff 40 }", "cutoff", "cycles per sample", "0.2"},
      {"SoCudaFftFilter { " + image + " mode BAND_PASS  highCutoff 0.05 }", "highCutoff", "below", "0.3"},
      {"SoCudaFftFilter { " + image + " profile BUTTERWORTH  order 0 }", "order", "above 0", "2"},
      {"SoCudaFft { " + image + " axes 0 1 2 }", "axes", "from 0 to 1", "1 1 0"},
  }));
  CAPTURE(mistake.node);
  Canvas canvas;
  const TestScene scene(sceneAround(mistake.node));
  CHECK_THAT(checkFailure(canvas, scene),
             mentions("\"bad\"") && mentions(mistake.field + ": ") && mentions(mistake.cause));
  CHECK_THAT(scene.get<inventor_cuda::ErrorSource>("surface").getErrorMessage(), mentions("\"bad\": " + mistake.field));

  scene.set("bad." + mistake.field, mistake.correction);
  CHECK(canvas.draw(scene).at(0.75, 0.5) == white);
  CHECK(scene.get("after").getErrorMessage().empty());
}

TEST_CASE("a cycle through several nodes gives one message, whichever node is asked") {
  const TestScene scene(R"(
    DEF a SoCudaReduce { input DEF b SoCudaReduce { input DEF c SoCudaReduce { input USE a } } }
    DEF good SoCudaMemset { value 3 })");
  Messages messages;
  for (const char* name : {GENERATE("a", "b", "c"), "a", "b", "c", "a"}) {
    CHECK_THAT(scene.get(name).getErrorMessage(), mentions("cycle"));
  }
  CHECK_THAT(messages.takeOne(), mentions("input: the inputs make a cycle"));
  scene.set("c.input", &scene.get("good"));
  CHECK(valuesOf(scene.get("a")) == Values{3});
}

TEST_CASE("a device that is not there fails the nodes that use it") {
  const TestScene scene(
      "DEF noise SoCudaNoise { context SoCudaContext { device DEF device SoCudaDevice { index 99 } } }");
  Messages messages;
  CHECK_FALSE(scene.get("noise").getOutput());
  CHECK_THAT(messages.takeOne(), mentions("\"noise\"") && mentions("no CUDA device"));
  scene.set("device.index", "-1");
  CHECK(scene.get("noise").getOutput());
}

TEST_CASE("an engine that keeps a field out of range is reported once") {
  const TestScene scene(
      R"(DEF noise SoCudaNoise { components = DEF driver Calculator { a 5  expression "oa = a" } . oa })");
  Messages messages;
  for (const char* value : {"6", "7", "8"}) {
    CHECK_FALSE(scene.get("noise").getOutput());
    scene.set("driver.a", value);
  }
  CHECK_THAT(messages.takeOne(), mentions("5 is out of range"));
  scene.set("driver.a", "2");
  CHECK(layoutOf(scene.get("noise")).components == 2);
}

TEST_CASE("an enum that C++ sets to no value of its own is an error") {
  const TestScene scene("DEF fill SoCudaMemset { }");
  dynamic_cast<SoSFEnum&>(*scene.get("fill").getField("type")).setValue(42);
  Messages messages;
  CHECK_FALSE(scene.get("fill").getOutput());
  CHECK_THAT(messages.takeOne(), mentions("type: 42"));
}

TEST_CASE("a shape that runs out of memory says so once, and draws again after touch()") {
  Canvas canvas;
  const TestScene scene(sceneAround("SoCudaNoise { dimensions 4 4 1 }"));
  REQUIRE(scene.get("after").getOutput());
  inventor_cuda::armedFault = inventor_cuda::Fault::ALLOCATE;
  CHECK_THAT(checkFailure(canvas, scene), mentions("SoCudaHeightField \"surface\"") && mentions("out of memory"));
  scene.get<SoNode>("surface").touch();
  CHECK(canvas.draw(scene).at(0.75, 0.5) == white);
}

TEST_CASE("statistics that run out of memory leave the array whole, and the engine recovers after touch()") {
  const TestScene scene(
      "DEF cube Cube { width = DEF figures SoCudaStatistics { input DEF fill SoCudaMemset { value 5 } } . max }");
  REQUIRE(scene.get("fill").getOutput());
  Messages messages;
  inventor_cuda::armedFault = inventor_cuda::Fault::ALLOCATE;
  CHECK_FALSE(scene.get("fill").getStatistics());
  messages.takeOne();
  CHECK(valuesOf(scene.get("fill")) == Values{5});

  inventor_cuda::armedFault = inventor_cuda::Fault::ALLOCATE;
  CHECK(scene.get<SoCube>("cube").width.getValue() == 0);
  messages.takeOne();
  scene.get<SoBase>("figures").touch();
  CHECK(scene.get<SoCube>("cube").width.getValue() == 5);
}

TEST_CASE("a bad field behind a shape that is switched off is reported only when the shape is back") {
  const TestScene scene(unitView + R"(
    SoCudaShape { vertices DEF shown SoCudaNoise { components 3 } }
    DEF toggle Switch { whichChild 0  SoCudaShape { vertices DEF hidden SoCudaNoise { components 3 } } })");
  Canvas canvas;
  canvas.draw(scene);
  scene.set("toggle.whichChild", "-1");
  scene.set("hidden.components", "9");
  scene.set("shown.seed", "1");
  CHECK(costOf(&Counters::failures, [&] { canvas.draw(scene); }) == 0);
  scene.set("toggle.whichChild", "0");
  Messages messages;
  canvas.draw(scene);
  CHECK_THAT(messages.takeOne(), mentions("9 is out of range"));
}
