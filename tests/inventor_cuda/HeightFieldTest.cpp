#include <Inventor/SoPickedPoint.h>
#include <Inventor/actions/SoGetPrimitiveCountAction.h>
#include <Inventor/actions/SoRayPickAction.h>

#include <limits>

#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"

using namespace test;

namespace {

/// A plane over the unit square that rises by 1 along x.
std::string ramp(const std::string& fields = "", const std::string& matrix = "0.5 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1") {
  return "DEF surface SoCudaHeightField { height 1  input DEF data SoCudaBufferObject { dimensions 3 2 1" +
         (" values [ 10, 20, 30, 10, 20, 30 ]  matrix " + matrix) + " } " + fields + " }";
}

const std::string whiteMaterial = "Material { diffuseColor 1 1 1  ambientColor 0 0 0 }";

bool isBox(const SbBox3f& box, const SbVec3f& min, const SbVec3f& max) {
  return box.getMin().equals(min, 1e-10F) && box.getMax().equals(max, 1e-10F);
}

}  // namespace

TEST_CASE("a height field's box follows its matrix, its height and its colour map's range") {
  const TestScene scene(ramp("colorMap DEF map SoCudaColorMap { }", "5 0 0 0  0 -2 0 0  0 0 1 0  1 2 3 1"));
  CHECK(isBox(scene.bounds(), {1, 0, 3}, {11, 2, 4}));
  scene.set("surface.height", "4");
  scene.set("map.range", "0 20");
  CHECK(isBox(scene.bounds(), {1, 0, 5}, {11, 2, 9}));
  scene.set("surface.height", "0");
  CHECK(isBox(scene.bounds(), {1, 0, 3}, {11, 2, 3}));
  scene.set("surface.height", "~");
  CHECK(isBox(scene.bounds(), {1, 0, 3.5F}, {11, 2, 4.5F}));
}

TEST_CASE("a slope is lit by the cosine of its normal, mirrored or not, from above and from below") {
  const std::string matrix = GENERATE("0.5 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1", "0.5 0 0 0  0 -1 0 0  0 0 1 0  0 1 0 1");
  CAPTURE(matrix);
  Canvas canvas;
  const std::string camera = GENERATE(as<std::string>{}, unitView,
                                      "PerspectiveCamera { position 0.5 0.5 50  heightAngle 0.02  farDistance 100 }");
  const TestScene scene("DEF camera " + camera + "DEF light DirectionalLight { }" + whiteMaterial + ramp("", matrix));
  CHECK(isNear(canvas.draw(scene).at(0.4, 0.6), {180, 180, 180}));
  scene.set("light.direction", "1 0 -1");
  CHECK(isNear(canvas.draw(scene).at(0.4, 0.6), white));
  scene.set("light.direction", "-1 0 1");
  CHECK(canvas.draw(scene).at(0.4, 0.6) == black);
  scene.set("camera.position", "0.5 0.5 -50");
  scene.set("camera.orientation", "1 0 0 3.14159265");
  CHECK(isNear(canvas.draw(scene).at(0.4, 0.6), white));
}

TEST_CASE("a height field takes its colours from its colour map, and its opacity from the material") {
  Canvas canvas(65, 65);
  const TestScene scene(unitView + unlit + "DEF material Material { }" +
                        ramp("colorMap DEF map SoCudaColorMap { colors [ 1 0 0, 0 0 1 ] }"));
  const Picture picture = canvas.draw(scene);
  CHECK(isNear(picture.at(0, 0.5), red, 3));
  CHECK(isNear(picture.at(0.5, 0.5), {128, 0, 128}));
  scene.set("material.transparency", "0.5");
  CHECK(isNear(canvas.draw(scene).at(0.5, 0.5), {64, 0, 64}));
  scene.set("map.opacity", "0.5");
  CHECK(isNear(canvas.draw(scene).at(0.5, 0.5), {32, 0, 32}));
}

TEST_CASE("a height field obeys transforms, clip planes, draw style and textures") {
  Canvas canvas;
  const auto drawnAfter = [&](const std::string& nodes) {
    return canvas.draw(TestScene(unitView + unlit + nodes + ramp()));
  };
  CHECK(drawnAfter("").countOf(white) == 64 * 64);
  CHECK(drawnAfter("Translation { translation 0.75 0 0 }").countOf(white) == 16 * 64);
  CHECK(drawnAfter("ClipPlane { plane 0 0 1 0.5 }").countOf(white) == 32 * 64);
  CHECK(drawnAfter("DrawStyle { style INVISIBLE }").countOf(white) == 0);
  CHECK(drawnAfter("DrawStyle { style LINES }").countOf(white) == Approx(300).margin(200));
  CHECK(drawnAfter("SoCudaTexture2 { input SoCudaMemset { value [ 0, 1, 0 ] } }").countOf(green) == 64 * 64);
}

TEST_CASE("a sample that is not finite leaves a hole") {
  const Layout layout{ElementType::FLOAT, {9, 9, 1}};
  Values heights(81, 0);
  heights[0] = 1;
  heights[40] = GENERATE(std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity());
  const TestScene scene(unitView + "DirectionalLight { }" + whiteMaterial +
                        "Scale { scaleFactor 0.125 0.125 1 } DEF surface SoCudaHeightField { height 1 }");
  scene.set("surface.input", bufferOf(layout, heights).get());
  const Picture picture = Canvas().draw(scene);
  CHECK(picture.at(0.5, 0.5) == black);
  CHECK(picture.at(0.65, 0.5) == white);
  CHECK(picture.countOf(black) == Approx(3 * 64).margin(16));
  CHECK(isBox(scene.bounds(), {0, 0, 0}, {1, 1, 1}));
}

TEST_CASE("a height field can be picked and counted") {
  const TestScene scene(ramp());
  SoRayPickAction pick{SbViewportRegion()};
  pick.setRay({0.3F, 0.8F, 5}, {0, 0, -1});
  pick.apply(&scene.root());
  REQUIRE(pick.getPickedPoint());
  CHECK(pick.getPickedPoint()->getPoint().equals({0.3F, 0.8F, 0.3F}, 1e-10F));
  CHECK(pick.getPickedPoint()->getNormal().equals(SbVec3f(-1, 0, 1) / std::sqrt(2.0F), 1e-10F));

  SoGetPrimitiveCountAction count;
  count.apply(&scene.root());
  CHECK(count.getTriangleCount() == 4);
}

TEST_CASE("every cell is drawn once, whatever the width") {
  const int width = GENERATE(2, 6, 7, 8, 13, 20);
  const TestScene scene(unitView + unlit +
                        "Material { transparency 0.5  diffuseColor 1 1 1 } DepthBuffer { test FALSE }" +
                        "Scale { scaleFactor " + std::to_string(1.0 / (width - 1)) + " 0.25 1 }" +
                        "SoCudaHeightField { input SoCudaNoise { dimensions " + std::to_string(width) + " 5 1 } }");
  const Picture picture = Canvas().draw(scene);
  CHECK(isNear(picture.pixel(0, 0), {128, 128, 128}));
  CHECK(picture.countOf(picture.pixel(0, 0)) == 64 * 64);
}

TEST_CASE("an array too small for a surface draws nothing and fails nothing") {
  const TestScene scene(unitView + unlit + "SoCudaHeightField { input SoCudaNoise { dimensions " +
                        GENERATE("1 1 1", "9 1 1", "0 5 1") + " } }");
  CHECK(Canvas().draw(scene).countOf(black) == 64 * 64);
  CHECK(scene.bounds().isEmpty());
}
