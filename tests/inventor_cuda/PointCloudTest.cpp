#include <fmt/format.h>
#include <inventor_cuda/SoCudaPointCloud.h>

#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Messages.h"

using namespace test;

namespace {

std::string pointsOf(const std::string& values, const std::string& type = "FLOAT") {
  return " vertices SoCudaBufferObject { type " + type + " components 3  values [ " + values + " ] } ";
}

const std::string scattered =
    " vertices DEF points SoCudaNoise { dimensions 300 1 1  components 3 }"
    " colors SoCudaNoise { dimensions 300 1 1  components 3  seed 2 } ";

}  // namespace

TEST_CASE("a cloud draws what OpenGL's points draw, among other shapes and clip planes") {
  const std::string camera = GENERATE(std::string("OrthographicCamera { position 0.5 0.5 3  height 1.3 }"),
                                      std::string("PerspectiveCamera { position 0.5 0.5 2.6 }"));
  const int size = GENERATE(1, 2, 5);
  const std::string before = fmt::format(
      "{}{}DrawStyle {{ pointSize {} }} Transform {{ rotation 1 2 0 0.3  center 0.5 0.5 0.5 }} "
      "ClipPlane {{ plane 1 1 0 0.3 }}",
      camera, unlit, size);
  const std::string after = "Translation { translation 0.5 0.5 0.5 } Sphere { radius 0.3 }";
  Canvas canvas(128, 96);
  const Picture expected = canvas.draw(TestScene(before + "SoCudaShape {" + scattered + "}" + after));
  const Picture picture = canvas.draw(TestScene(before + "SoCudaPointCloud {" + scattered + "}" + after));
  // OpenGL rounds a point's place to a fraction of a pixel first.
  CHECK(picture.differencesFrom(expected, 1) <= 8 * size);
}

TEST_CASE("the nearest point wins a pixel, in any order and of any type") {
  const std::string type = GENERATE("FLOAT", "DOUBLE", "INT16");
  const Picture picture =
      Canvas(64, 64, GENERATE(1, 4))
          .draw(
              TestScene("OrthographicCamera { position 31.5 31.5 9  height 64 } SoCudaPointCloud { depthShading FALSE" +
                        pointsOf("5, 6, 1,  5, 6, 2,  9, 6, 2,  9, 6, 1,  20, 6, 12,  21, 6, -5", type) +
                        "colors SoCudaBufferObject { values [ 0, 1, 0, 1, 0, 1 ] } colorMap SoCudaColorMap { colors [ "
                        "1 0 0, 0 1 0 ] } }"));
  CHECK(picture.pixel(5, 6) == green);
  CHECK(picture.pixel(9, 6) == red);
  CHECK(picture.countOf(black) == 64 * 64 - 2);
}

TEST_CASE("map coordinates keep their detail under a translation to the origin") {
  const std::string camera = "OrthographicCamera { position 0.5 0.47 5  height 1  orientation 0 0 1 0.3 }" + unlit;
  Canvas canvas;
  const Picture expected =
      canvas.draw(TestScene(camera + "SoCudaPointCloud {" + pointsOf("0.3, 0.61, 0", "DOUBLE") + "}"));
  REQUIRE(expected.countOf(white) == 1);
  CHECK(canvas
            .draw(TestScene(camera + "Translation { translation -500000 -6500000 0 } SoCudaPointCloud {" +
                            pointsOf("500000.3, 6500000.61, 0", "DOUBLE") + "}"))
            .differencesFrom(expected) == 0);
}

TEST_CASE("a colour map alone colours a cloud by z, and the material does without one") {
  const TestScene scene(unitView + unlit + "BaseColor { rgb 0 1 0 } DEF cloud SoCudaPointCloud {" +
                        pointsOf("0.26, 0.51, 3,  0.76, 0.51, 7") +
                        "colorMap SoCudaColorMap { colors [ 1 0 0, 0 0 1 ] } }");
  Canvas canvas;
  CHECK(canvas.draw(scene).pixel(16, 32) == red);
  CHECK(canvas.draw(scene).pixel(48, 32) == blue);
  scene.set("cloud.colorMap", nullptr);
  CHECK(canvas.draw(scene).countOf(green) == 2);
}

TEST_CASE("depth shading outlines a step and darkens what is farther") {
  const TestScene scene(unitView + R"(BaseColor { rgb 1 1 1 } DEF cloud SoCudaPointCloud { vertices SoCudaCalculator {
    dimensions 64 64 1  expression [ "(x + 0.5) / 64", "(y + 0.5) / 64", "x < 32" ] } })");
  Canvas canvas;
  const Picture picture = canvas.draw(scene);
  CHECK(picture.pixel(30, 20) == picture.pixel(5, 20));
  CHECK(picture.pixel(50, 20)[0] < picture.pixel(5, 20)[0] - 40);
  CHECK(picture.pixel(32, 20)[0] < picture.pixel(50, 20)[0] - 40);
  scene.set("cloud.depthShading", "FALSE");
  CHECK(canvas.draw(scene).countOf(white) == 64 * 64);
}

TEST_CASE("a transparent cloud blends over what is behind it") {
  const Picture picture = Canvas().draw(
      TestScene(unitView + unlit + "Separator { Material { diffuseColor 1 0 0  transparency 0.5 } SoCudaPointCloud {" +
                pointsOf("0.51, 0.51, 1") + "} } BaseColor { rgb 0 0 1 }" + unitSquare));
  CHECK(isNear(picture.pixel(32, 32), {128, 0, 127}));
}

TEST_CASE("no points, and points that are not finite, draw nothing and fail nothing") {
  const std::string input =
      GENERATE("SoCudaBufferObject { }", "SoCudaBufferObject { components 3 }",
               R"(SoCudaCalculator { dimensions 3 1 1  expression [ "0.5", "0.5", "x ? nan : inf" ] })");
  const TestScene scene(unitView + "SoCudaPointCloud { colorMap SoCudaColorMap { map VIRIDIS } vertices " + input +
                        " }");
  CHECK(Canvas().draw(scene).countOf(black) == 64 * 64);
  CHECK(scene.bounds().isEmpty());
}

TEST_CASE("a cloud needs a colour for each point") {
  Messages messages;
  const TestScene scene("DEF cloud SoCudaPointCloud {" + scattered + "}");
  scene.set("points.dimensions", "7 1 1");
  CHECK_FALSE(scene.get<SoCudaPointCloud>("cloud").getErrorMessage().empty());
  CHECK_THAT(messages.takeOne(), mentions("colors: there are 300 samples for 7 vertices"));
}

TEST_CASE("clouds share their pixels, and a steady frame allocates nothing") {
  const TestScene scene(
      unitView +
      "DEF group Group { SoCudaPointCloud { vertices DEF points SoCudaNoise { dimensions 9 1 1  components 3 } } }");
  Canvas canvas(256, 256);
  canvas.draw(scene);
  scene.set("points.seed", "4");
  canvas.draw(scene);
  scene.set("points.seed", "5");
  CHECK(costOf(&Counters::allocations, [&] { canvas.draw(scene); }) == 0);
  scene.root().addChild(scene.get<SoNode>("group").copy());
  CHECK(costOf(&Counters::bytesHeld, [&] { canvas.draw(scene); }) < 256 * 256 * 8);
}
