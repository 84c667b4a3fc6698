#include <fmt/format.h>
#include <inventor_cuda/SoCudaSlice.h>

#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Messages.h"

using namespace test;

namespace {

/// `side`³ samples that fill the unit cube.
std::string sliceOf(const std::string& expression, const std::string& fields, int side = 4) {
  const double step = 1.0 / side;
  return fmt::format(
      "DEF slice SoCudaSlice {{ input SoCudaCalculator {{ dimensions {} {} {} matrix {:g} 0 0 0  0 {:g} 0 0  0 0 {:g} "
      "0 {:g} {:g} {:g} 1  expression \"{}\" }} {} }}",
      side, side, side, step, step, step, step / 2, step / 2, step / 2, expression, fields);
}

const std::string bytes = "colorMap SoCudaColorMap { range 0 255 } ";
const std::string numbered = "x + 4 * y + 16 * z";

}  // namespace

TEST_CASE("a slice along each axis shows its samples where they lie") {
  const TestScene scene(unitView + "DEF turn Transform { center 0.5 0.5 0.5 }" +
                        sliceOf(numbered, bytes + "interpolation NEAREST"));
  Canvas canvas;
  CHECK(canvas.draw(scene).at(0.3, 0.9)[0] == 1 + 4 * 3 + 16 * 2);
  scene.set("slice.index", "0");
  CHECK(canvas.draw(scene).at(0.3, 0.9)[0] == 1 + 4 * 3);
  scene.set("slice.axis", "Y");
  scene.set("turn.rotation", "1 0 0 -1.5707963");
  CHECK(canvas.draw(scene).at(0.3, 0.9)[0] == 1 + 16 * 3);
  scene.set("slice.axis", "X");
  scene.set("slice.index", "3");
  scene.set("turn.rotation", "0 1 0 1.5707963");
  CHECK(canvas.draw(scene).at(0.3, 0.9)[0] == 3 + 4 * 3 + 16 * 1);
}

TEST_CASE("texture coordinates that are generated for other shapes leave a slice alone") {
  const std::string slice = sliceOf(numbered, bytes);
  Canvas canvas;
  const Picture expected = canvas.draw(TestScene(unitView + slice));
  const TestScene scene(unitView + "TextureCoordinateObject { factorS 3 0 0 0  factorQ 0 0 0 4 }" + slice);
  CHECK(canvas.draw(scene).differencesFrom(expected) == 0);
}

TEST_CASE("an oblique slice interpolates, and ends at the volume's sides") {
  const TestScene scene(unitView + sliceOf("10 * z + 3 * y", bytes + "plane -2 0 1 0", 16));
  const Picture picture = Canvas().draw(scene);
  const auto indexAt = [](double place) { return 16 * place - 0.5; };
  CHECK(std::abs(picture.pixel(20, 40)[0] - 10 * indexAt(2 * 20.5 / 64) - 3 * indexAt(40.5 / 64)) < 1.5);
  CHECK(picture.pixel(32, 40) == black);
  CHECK(scene.bounds().getMax().equals({0.5, 1, 1}, 1e-8F));
}

TEST_CASE("a later slice in the same plane draws on top") {
  const std::string scanOpacity = GENERATE("", "opacity 0.995", "opacity [ 0, 1 ]");
  const std::string type = GENERATE("SCREEN_DOOR", "SORTED_OBJECT_BLEND");
  const std::string plane = " plane 0.3 0.2 1 0.7  interpolation NEAREST ";
  const auto overlayOf = [&](const std::string& expression, const std::string& map, int side) {
    return "Separator {" + sliceOf(expression, plane + "colorMap SoCudaColorMap { range 0 1 " + map + " }", side) + "}";
  };
  const Picture picture = Canvas().draw(TestScene(
      "PerspectiveCamera { position 0.5 0.5 1.5  nearDistance 0.1 } TransparencyType { value " + type + " }" +
      overlayOf("1", "colors 0 0 1 " + scanOpacity, 5) + overlayOf("x < 4", "colors 1 0 0  opacity [ 0, 0.5 ]", 8) +
      overlayOf("y < 3", "colors 0 1 0  opacity [ 0, 1 ]", 6)));
  for (int step = 0; step < 24; ++step) {
    CHECK(isNear(picture.pixel(step, 36 + step), {128, 0, 127}));
    CHECK(isNear(picture.pixel(36 + step, 36 + step), blue));
    CHECK(picture.pixel(2 * step, step) == green);
  }
}

TEST_CASE("slices that cross hide each other where they are opaque, whatever else their maps hold") {
  const auto tilted = [](const std::string& plane, const std::string& color) {
    return sliceOf("1",
                   "plane " + plane + " colorMap SoCudaColorMap { range 0 1  opacity [ 0, 1 ]  colors " + color + " }");
  };
  const Picture picture =
      Canvas().draw(TestScene(unitView + tilted("0.6 0 0.8 0.7", "1 0 0") + tilted("-0.6 0 0.8 0.1", "0 1 0")));
  CHECK(picture.at(0.2, 0.5) == red);
  CHECK(picture.at(0.8, 0.5) == green);
}

TEST_CASE("a volume in front of a slice hides its overlay too") {
  const Picture picture = Canvas().draw(
      TestScene(unitView +
                "SoCudaVolume { input SoCudaMemset { dimensions 2 2 4  value 1 } colorMap SoCudaColorMap { range 0 1  "
                "opacity 1 } }" +
                sliceOf("1", bytes) + sliceOf("1", "colorMap SoCudaColorMap { colors 1 0 0  opacity 0.5 }")));
  CHECK(picture.countOf(white) == 64 * 64);
}

TEST_CASE("NaN and infinite samples leave holes in a slice, through which later shapes show") {
  const std::string bad = GENERATE("nan", "inf", "-inf");
  const Picture picture = Canvas().draw(TestScene(unitView + sliceOf("x < 2 ? " + bad + " : 255", bytes) + unlit +
                                                  "BaseColor { rgb 0 1 0 }" + unitSquare));
  CHECK(picture.at(0.2, 0.5) == green);
  CHECK(picture.at(0.8, 0.5) == white);
}

TEST_CASE("a slice that misses the volume, or of an empty one, draws nothing and fails nothing") {
  const std::string slice = GENERATE(sliceOf(numbered, "plane 0 0 1 1.5"),
                                     std::string("DEF slice SoCudaSlice { input SoCudaBufferObject { } }"));
  const TestScene scene(unitView + slice);
  CHECK(Canvas().draw(scene).countOf(black) == 64 * 64);
  CHECK(scene.bounds().isEmpty());
}

TEST_CASE("a slice's index must be in the array") {
  Messages messages;
  const TestScene scene(sliceOf(numbered, "axis Y  index 4"));
  CHECK_FALSE(scene.get<SoCudaSlice>("slice").getErrorMessage().empty());
  CHECK_THAT(messages.takeOne(), mentions("index: along y the array has 0 to 3, and not 4"));
}
