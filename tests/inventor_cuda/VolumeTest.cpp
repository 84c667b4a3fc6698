#include <fmt/format.h>
#include <inventor_cuda/SoCudaVolume.h>

#include <cmath>
#include <numbers>

#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Messages.h"
#include "tests/support/Repeated.h"

using namespace test;

namespace {

std::string volumeOf(const std::string& expression, const std::string& map, const std::string& fields = "") {
  return "DEF volume SoCudaVolume { lighting FALSE  input DEF data SoCudaCalculator { " + inUnitCube +
         " expression \"" + expression + "\" } colorMap DEF map SoCudaColorMap { range 0 1 " + map + " } " + fields +
         " }";
}

/// White, and absorbs half of the light over a length of 1.
const std::string slab = volumeOf("1", "opacity 0.5", "thickness 1");

Rgb grayAfter(double length) {
  const auto level = static_cast<int>(std::lround(255 * (1 - std::pow(0.5, length))));
  return {level, level, level};
}

std::string wallAt(double z, const std::string& rightEdge = "0.5") {
  return fmt::format(
      "Separator {{ LightModel {{ model BASE_COLOR }} BaseColor {{ rgb 0 0 1 }} Coordinate3 {{ point [ -1 -1 {:g}, {} "
      "-1 {:g}, {} 2 {:g}, -1 2 {:g} ] }} FaceSet {{ }} }}",
      z, rightEdge, z, rightEdge, z, z);
}

Rgb overBlue(double length) { return {grayAfter(length)[0], grayAfter(length)[0], 255}; }

const std::string ball = "max(0, 1 - hypot(hypot(x - 5, y - 9), z - 7) / 6)";

}  // namespace

TEST_CASE("a uniform slab absorbs by its length, whatever the step") {
  const double complexity = GENERATE(0.0, 0.2, 0.35, 0.5, 1.0);
  const Picture picture =
      Canvas().draw(TestScene(fmt::format("{}Complexity {{ value {:g} }}{}", unitView, complexity, slab)));
  for (int y = 0; y < 63; y += 7) CHECK(isNear(picture.pixel(y, y), grayAfter(1), 1));
}

TEST_CASE("opacity is that of one sample until a thickness is set") {
  const Picture picture = Canvas().draw(TestScene(unitView + volumeOf("1", "opacity 0.1")));
  CHECK(std::abs(picture.at(0.5, 0.5)[0] - 255 * (1 - std::pow(0.9, 16))) < 1.5);
}

TEST_CASE("every type of sample gives the same picture") {
  const std::string top = GENERATE("1", "100");
  const auto sceneOf = [&](const std::string& type) {
    return unitView + "SoCudaVolume { input SoCudaConvert { type " + type + " input SoCudaCalculator { " + inUnitCube +
           " expression \"ceil(" + top + " * " + ball + ")\" } } colorMap SoCudaColorMap { range 0 " + top +
           "  map VIRIDIS } }";
  };
  Canvas canvas;
  const Picture expected = canvas.draw(TestScene(sceneOf("FLOAT")));
  REQUIRE(expected.countOf(black) < 3000);
  for (const ElementType type : allTypes()) {
    CAPTURE(nameOf(type));
    CHECK(canvas.draw(TestScene(sceneOf(nameOf(type)))).differencesFrom(expected, 3) == 0);
  }
}

TEST_CASE("16 bits of a wide range give the picture of floats") {
  const auto sceneOf = [](const std::string& type) {
    return unitView + "SoCudaVolume { input SoCudaConvert { scale 3000  shift -1000  type " + type +
           " input SoCudaCalculator { " + inUnitCube + " expression \"" + ball + "\" } } }";
  };
  Canvas canvas;
  CHECK(canvas.draw(TestScene(sceneOf("INT16"))).differencesFrom(canvas.draw(TestScene(sceneOf("FLOAT"))), 2) == 0);
}

TEST_CASE("a ray of more steps than a float can count ends") {
  const TestScene scene(R"(OrthographicCamera { position 0 0 2  height 0.5 } Complexity { value 1 } SoCudaVolume {
    input SoCudaMemset { context SoCudaContext { device SoCudaDevice { type CPU } }  type UINT8  value 1
                         dimensions 1 1 9000000  matrix 1 0 0 0  0 1 0 0  0 0 1e-7 0  0 0 0 1 }
    colorMap SoCudaColorMap { range 0 2  colors 1 0 0 }  mode AVERAGE })");
  CHECK(Canvas(1, 1).draw(scene).pixel(0, 0) == red);
}

TEST_CASE("a thin shell between two steps is not missed, and makes no bands") {
  // Along z the level rises by 1 over 15 samples, and the opacity is a triangle a tenth of that wide.
  const std::string map = "colors 1 1 1  opacity [ 0,0,0,0,0,0,0,0,0,0, 0.5, 0,0,0,0,0,0,0,0,0,0 ]";
  const double depth = 1.5 * (1 + std::log(0.5));
  const double complexity = GENERATE(0.0, 0.5);
  const Picture picture = Canvas().draw(
      TestScene(fmt::format("{}Complexity {{ value {:g} }}{}", unitView, complexity, volumeOf("z / 15", map))));
  const auto level = static_cast<int>(std::lround(255 * -std::expm1(-depth)));
  for (int x = 0; x < 64; ++x) CHECK(isNear(picture.pixel(x, 30), {level, level, level}));
}

TEST_CASE("an opaque shape hides a volume and shows through it, in any order and with any transparency type") {
  const std::string type = GENERATE("SCREEN_DOOR", "BLEND", "DELAYED_BLEND", "SORTED_OBJECT_SORTED_TRIANGLE_BLEND");
  const double z = GENERATE(-1.0, 0.25, 2.0);
  const Picture picture =
      Canvas().draw(TestScene(unitView + "TransparencyType { value " + type + " }" + slab + wallAt(z)));
  CHECK(isNear(picture.pixel(31, 20), overBlue(std::clamp(1 - z, 0.0, 1.0))));
  CHECK(isNear(picture.pixel(32, 20), grayAfter(1)));
}

TEST_CASE("the edge of a shape inside a volume stays smooth on a multisampled target, and sharp with fewer rays") {
  const Picture smooth = Canvas(64, 64, 4).draw(TestScene(unitView + slab + wallAt(0.75, "0.5078125")));
  const Rgb left = overBlue(0.25);
  const Rgb right = grayAfter(1);
  CHECK(isNear(smooth.pixel(31, 20), left));
  CHECK(isNear(smooth.pixel(32, 20), {(left[0] + right[0]) / 2, (left[1] + right[1]) / 2, (left[2] + right[2]) / 2}));
  CHECK(isNear(smooth.pixel(33, 20), right));

  const Picture coarse = Canvas().draw(TestScene(unitView + "Complexity { value 0 }" + slab + wallAt(0.75, "0.53125")));
  CHECK(isNear(coarse.pixel(33, 20), left));
  CHECK(isNear(coarse.pixel(34, 20), right));
}

TEST_CASE("a perspective ray absorbs along its own length, from the near plane if that is inside") {
  const double eye = GENERATE(2.0, 0.85);
  const std::string camera =
      fmt::format("PerspectiveCamera {{ position 0.5 0.5 {:g} nearDistance 0.1  heightAngle 0.4 }}", eye);
  const Picture picture = Canvas().draw(TestScene(camera + slab + wallAt(0.25)));
  const double slant = std::hypot(1, std::tan(0.2) * 31.5 / 32);
  const double entry = std::min(eye - 0.1, 1.0);
  CHECK(isNear(picture.pixel(63, 32), grayAfter(entry * slant), 1));
  CHECK(isNear(picture.pixel(0, 32), overBlue((entry - 0.25) * slant), 1));
}

TEST_CASE("clip planes cut a volume") {
  const Picture picture =
      Canvas().draw(TestScene(unitView + "ClipPlane { plane 1 0 -1 0 } ClipPlane { plane 0 1 0 0.5 }" + slab));
  CHECK(isNear(picture.pixel(16, 40), grayAfter(16.5 / 64)));
  CHECK(isNear(picture.pixel(48, 40), grayAfter(48.5 / 64)));
  CHECK(picture.pixel(48, 31) == black);
}

TEST_CASE("an oblique, mirrored matrix draws as the same transform does, lit too") {
  const std::string matrix = "-0.05 0.02 0 0  0.01 0.04 0.02 0  0.01 0 0.06 0  0.7 0.1 0 1";
  const auto sceneOf = [&](const std::string& before, const std::string& fields) {
    return perspective + "DirectionalLight { direction 1 -0.3 -0.4 }" + before +
           "SoCudaVolume { thickness 1e-4  input SoCudaCalculator { dimensions 16 16 16  expression \"" + ball + "\" " +
           fields + " } colorMap SoCudaColorMap { colors 1 1 1  opacity [ 0, 0, 1, 1 ] } }";
  };
  Canvas canvas;
  const Picture expected = canvas.draw(TestScene(sceneOf("MatrixTransform { matrix " + matrix + " }", "")));
  REQUIRE(expected.countOf(black) < 3950);
  CHECK(canvas.draw(TestScene(sceneOf("", "matrix " + matrix))).differencesFrom(expected, 6) < 10);
}

TEST_CASE("lighting is brightest where the gradient points to the light") {
  const TestScene scene(
      unitView + "DirectionalLight { direction -1 0 -1 }" +
      volumeOf("1 - hypot(hypot(x - 7.5, y - 7.5), z - 7.5) / 9", "colors 0.6 0.6 0.6  opacity [ 0, 0, 1, 1, 1 ]"));
  Canvas canvas;
  CHECK(isNear(canvas.draw(scene).pixel(14, 32), {153, 153, 153}));
  scene.set("volume.lighting", "TRUE");
  const Picture picture = canvas.draw(scene);
  CHECK(picture.pixel(52, 32)[0] > 140);
  CHECK(picture.pixel(12, 32)[0] < 90);
}

TEST_CASE("the projections show the maximum and the mean of what lies before the opaque shapes") {
  const TestScene scene(unitView + volumeOf("z < 8 ? 0.8 : 0.2", "", "mode MAXIMUM") + wallAt(0.75));
  Canvas canvas;
  CHECK(isNear(canvas.draw(scene).pixel(40, 9), {204, 204, 204}));
  CHECK(isNear(canvas.draw(scene).pixel(9, 9), {51, 51, 51}));
  scene.set("volume.mode", "AVERAGE");
  CHECK(isNear(canvas.draw(scene).pixel(40, 9), {128, 128, 128}));
}

TEST_CASE("skipping empty space changes nothing") {
  const auto sceneOf = [](const std::string& floor) {
    return perspective +
           "Transform { rotation 1 2 3 0.7  center 0.5 0.5 0.5 } Scale { scaleFactor 0.0125 0.0125 0.0125 }" +
           "SoCudaVolume { lighting FALSE  input SoCudaCalculator { a SoCudaNoise { dimensions 80 80 80 }" +
           " expression \"a > 0.9995\" } colorMap SoCudaColorMap { opacity [ " + floor + ", " + floor +
           ", 0.9, 0.9 ] } }";
  };
  Canvas canvas(128, 128);
  const Picture expected = canvas.draw(TestScene(sceneOf("1e-9")));
  REQUIRE(expected.countOf(black) < 128 * 128 - 100);
  CHECK(canvas.draw(TestScene(sceneOf("0"))).differencesFrom(expected, 2) == 0);
}

TEST_CASE("NaN and infinite samples are transparent") {
  const std::string bad = GENERATE("nan", "inf", "-inf");
  const std::string mode = GENERATE("COMPOSITE", "MAXIMUM", "AVERAGE");
  const Picture picture =
      Canvas().draw(TestScene(unitView + volumeOf("x < 8 ? " + bad + " : 1", "opacity 1", "mode " + mode)));
  CHECK(picture.pixel(20, 20) == black);
  CHECK(picture.pixel(50, 20) == white);
}

TEST_CASE("an empty or constant volume draws nothing and fails nothing") {
  const std::string input = GENERATE("SoCudaBufferObject { }", "SoCudaMemset { dimensions 4 4 4  value 7 }",
                                     "SoCudaCalculator { dimensions 4 4 4  expression \"nan\" }");
  const TestScene scene(unitView + "DEF volume SoCudaVolume { input " + input + " }");
  CHECK(Canvas().draw(scene).countOf(black) == 64 * 64);
  CHECK(scene.get<SoCudaVolume>("volume").getErrorMessage().empty());
}

TEST_CASE("a volume's bad field is named, and correcting it recovers") {
  const auto [target, bad, good, cause] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"volume.thickness", "-1", "1", "thickness: -1 is out of range: it must be above 0"},
      {"volume.channelMaps", "Cube { }", "SoCudaColorMap { range 0 1  opacity 0.5 }", "is not an SoCudaColorMap"},
      {"data.matrix", "1 0 0 0  0 1 0 0  0 0 0 0  0 0 0 1", "1 0 0 0  0 1 0 0  0 0 0.0625 0  0 0 0 1", "no volume"},
  }));
  const TestScene scene(unitView + slab);
  Canvas canvas;
  Messages messages;
  scene.set(target, bad);
  CHECK(canvas.draw(scene).countOf(black) == 64 * 64);
  CHECK_THAT(messages.takeOne(), mentions(cause));
  scene.set(target, good);
  CHECK(isNear(canvas.draw(scene).at(0.5, 0.5), grayAfter(1)));
}

TEST_CASE("a volume's box reaches half a sample beyond the outer ones") {
  CHECK(TestScene(slab).bounds() == SbBox3f(0, 0, 0, 1, 1, 1));
}

TEST_CASE("a steady frame of a changing volume allocates nothing, and stays on the device") {
  const TestScene scene(perspective + "DEF turn Rotation { }" + volumeOf("t * " + ball, ""));
  Canvas canvas(64, 64, 4);
  int frame = 0;
  const auto drawNext = [&] {
    scene.set("data.t", fmt::to_string(++frame));
    scene.set("turn.rotation", fmt::format("0 0 1 {:g}", 0.2 * frame));
    REQUIRE(canvas.draw(scene).countOf(black) < 64 * 64);
  };
  drawNext();
  drawNext();
  CHECK(costOf(&Counters::allocations, drawNext) == 0);
  CHECK(costOf(&Counters::handOvers, drawNext) == 1);
  CHECK((costOf(&Counters::bytesToHost, drawNext) == 0) == onGpu());
}

TEST_CASE("a volume draws the same where OpenGL shares no memory") {
  const TestScene scene(unitView + slab + wallAt(0.25));
  const TestScene unshared("DEF context SoCudaContext { device SoCudaDevice { useGL FALSE } }");
  Canvas canvas(64, 64, 4);
  const Picture expected = canvas.draw(scene);
  scene.set("data.context", &unshared.get<SoNode>("context"));
  CHECK(canvas.draw(scene).differencesFrom(expected, 1) == 0);
}

TEST_CASE("volumes that overlap mix sample by sample, in any order and on any grids") {
  const std::string type = GENERATE("BLEND", "DELAYED_BLEND", "SORTED_OBJECT_SORTED_TRIANGLE_BLEND");
  const std::string whole = volumeOf("1", "colors 1 0 0  opacity 0.5", "thickness 1");
  // The right half of the cube, from z = 0.25 to 0.75, on a coarser grid that is turned.
  const std::string inner = R"(Separator { SoCudaVolume { thickness 1  lighting FALSE
    input SoCudaMemset { dimensions 2 2 4  value 1  matrix 0 0 0.25 0  0.25 0 0 0  0 0.25 0 0  0.625 0.125 0.375 1 }
    colorMap SoCudaColorMap { range 0 1  colors 0 0 1  opacity 0.75 } } })";
  const auto expectedBefore = [](double wall) {
    // The optical depths of red and blue, in each stretch from the front.
    const double depth = std::numbers::ln2;
    std::array<double, 3> color{};
    double passing = 1;
    for (const auto [from, to, blue] : {std::array{1.0, 0.75, 0.0}, {0.75, 0.25, 2.0}, {0.25, 0.0, 0.0}}) {
      const double weight = passing * -std::expm1(-(1 + blue) * depth * std::max(from - std::max(to, wall), 0.0));
      color = {color[0] + weight / (1 + blue), 0, color[2] + weight * blue / (1 + blue)};
      passing -= weight;
    }
    return Rgb{static_cast<int>(255 * color[0]), 0, static_cast<int>(255 * (color[2] + (wall > 0 ? passing : 0)))};
  };
  for (const std::string& volumes : {whole + inner, inner + whole}) {
    const TestScene scene(unitView + "TransparencyType { value " + type + " }" + volumes + wallAt(0.5, "0.75"));
    Canvas canvas;
    for (int frame = 0; frame < 2; ++frame) {
      const Picture picture = canvas.draw(scene);
      CHECK(isNear(picture.at(0.9, 0.5), expectedBefore(0)));
      CHECK(isNear(picture.at(0.6, 0.5), expectedBefore(0.5)));
    }
  }
}

TEST_CASE("a volume looks the same alone and mixed with one that is clear") {
  const std::string before = GENERATE("", "Material { transparency 0.4 }", "ClipPlane { plane 1 0 -1 -0.2 }");
  const std::string volume =
      "DirectionalLight { } Separator { " + before + volumeOf(ball, "map VIRIDIS  opacity [ 0, 0.5, 1 ]") + '}';
  const TestScene alone(unitView + volume);
  const TestScene mixed(unitView + volume + "SoCudaVolume { input USE data  colorMap SoCudaColorMap { opacity 0 } }");
  for (const TestScene* scene : {&alone, &mixed}) scene->set("volume.lighting", "TRUE");
  Canvas canvas;
  const Picture expected = canvas.draw(alone);
  REQUIRE(expected.countOf(black) < 3500);
  CHECK(canvas.draw(mixed).differencesFrom(expected, 4) < 10);
}

TEST_CASE("labels and colours look the same alone and mixed with a clear volume") {
  const std::string before = GENERATE("", "Material { transparency 0.4 }");
  const std::string volume =
      GENERATE(volumeOf("hypot(x - 8, y - 8, z - 8) < 7 ? 1 + floor(x / 5) : 0", "map LABELS  opacity [ 1, 0.1, 0 ]"),
               "DEF volume SoCudaVolume { input DEF data SoCudaCalculator { " + inUnitCube +
                   R"( expression [ "x / 16", "y / 16", "z / 16", "hypot(x - 8, y - 8) < 7 ? 0.2 : 0" ] } })");
  const std::string lit = unitView + "DirectionalLight { }" + before + volume;
  CAPTURE(lit);
  const TestScene alone(lit);
  const TestScene mixed(lit + "SoCudaVolume { input SoCudaCalculator { " + inUnitCube +
                        " expression \"x\" } colorMap SoCudaColorMap { opacity 0 } }");
  for (const TestScene* scene : {&alone, &mixed}) scene->set("volume.lighting", "TRUE");
  Canvas canvas;
  const Picture expected = canvas.draw(mixed);
  REQUIRE(expected.countOf(black) < 3500);
  // Faint steps are shaded in batches, which start at other places.
  CHECK(canvas.draw(alone).differencesFrom(expected, 8) < 10);
}

TEST_CASE("a pair of volumes and an array's channels look the same with a clear volume among them") {
  const std::string opacity = GENERATE("opacity [ 0, 0.02, 0.1 ]", "opacity [ 0, 0.5, 1 ]", "opacity [ 0, 0.1, 0, 0 ]");
  const auto wavesOf = [](int components) {
    std::string waves;
    for (int index = 1; index <= components; ++index)
      waves += fmt::format("\"sin(x / 3 + {}) * cos(z / 4) + y / 16\", ", index);
    return "SoCudaVolume { input SoCudaCalculator { " + inUnitCube + " meaning CHANNELS  expression [ " + waves + "] }";
  };
  const std::string map = " colorMap SoCudaColorMap { range 0 1.5 " + opacity + " } }";
  const int channels = GENERATE(1, 2, 3, 4);
  const std::string second =
      "Translation { translation 0.2 0.1 -0.3 }" + volumeOf("x < 5 ? sqrt(-1) : " + ball, "map VIRIDIS " + opacity);
  const std::string volumes =
      unitView + "DirectionalLight { }" + wavesOf(channels) + map + (channels == 1 ? second : "");
  CAPTURE(opacity, channels);
  Canvas canvas;
  const Picture expected = canvas.draw(TestScene(volumes + wavesOf(1) + "colorMap SoCudaColorMap { opacity 0 } }"));
  REQUIRE(expected.countOf(black) < 3500);
  const Picture found = canvas.draw(TestScene(volumes));
  CHECK(found.differencesFrom(expected, 4) < 10);
  CHECK(found.differencesFrom(expected, 40) == 0);
}

TEST_CASE("a volume that is switched off leaves the mix, and more than one cast holds are all drawn") {
  const std::string faint = volumeOf("1", "opacity 0.05", "thickness 1");
  const TestScene scene(unitView + faint + "DEF others Switch { whichChild -3 " + repeated("USE volume ", 19) + '}');
  Canvas canvas;
  CHECK(std::abs(canvas.draw(scene).at(0.5, 0.5)[0] - 255 * (1 - std::pow(0.95, 20))) < 2);
  scene.set("others.whichChild", "-1");
  CHECK(std::abs(canvas.draw(scene).at(0.5, 0.5)[0] - 255 * 0.05) < 2);
}

TEST_CASE("of many volumes in a row the nearest is in front, whether they touch or overlap") {
  const double gap = GENERATE(0.25, 0.2);
  std::string row = "Scale { scaleFactor 1 1 0.25 }";
  for (int index = 0; index < 18; ++index)
    row += volumeOf("1", index == 0 ? "colors 1 0 0  opacity 1" : "colors 0 0 1  opacity 1") +
           fmt::format("Translation {{ translation 0 0 {:g} }}", -4 * gap);
  CHECK(isNear(Canvas().draw(TestScene(unitView + row)).at(0.5, 0.5), red));
}

TEST_CASE("channels add up in every mode, and do not dim each other") {
  const std::string mode = GENERATE("COMPOSITE", "MAXIMUM", "AVERAGE");
  const Picture picture = Canvas().draw(TestScene(
      unitView + "SoCudaVolume { lighting FALSE  thickness 1  mode " + mode + " input SoCudaCalculator { " +
      inUnitCube +
      R"( meaning CHANNELS  expression [ "x < 10", "x > 5", "0" ] } colorMap SoCudaColorMap { range 0 1  opacity [ 0, 0.6 ] } })"));
  CHECK(isNear(picture.at(0.1, 0.5), {153, 0, 0}));
  CHECK(isNear(picture.at(0.5, 0.5), {153, 153, 0}));
  CHECK(isNear(picture.at(0.9, 0.5), {0, 153, 0}));
}

TEST_CASE("a volume of colours has them, with the opacity of its fourth component") {
  const Picture picture =
      Canvas().draw(TestScene(unitView + "SoCudaVolume { lighting FALSE  thickness 1  input SoCudaCalculator { " +
                              inUnitCube + R"( expression [ "0.8", "0.4", "0.2", "x < 8 ? 0.5 : 1" ] } })"));
  CHECK(isNear(picture.at(0.2, 0.5), {102, 51, 26}));
  CHECK(isNear(picture.at(0.8, 0.5), {204, 102, 51}));
}

TEST_CASE("a solid's colour is not tinted by the clear samples around it") {
  const std::string inside = "(hypot(x - 8, y - 8, z - 8) < 6)";
  const std::string colors = GENERATE_COPY(fmt::format(R"("{0}", "{0} / 2", "0")", inside),
                                           fmt::format(R"("{0}", "0.5", "1 - {0}", "{0}")", inside));
  const TestScene scene(unitView + "SoCudaVolume { lighting FALSE  thickness 0.0625  input SoCudaCalculator { " +
                        inUnitCube + " expression [ " + colors +
                        " ] } colorMap SoCudaColorMap { range 0 1  opacity [ 0, 0, 0.9, 0.9 ] } }");
  const Picture picture = Canvas().draw(scene);
  int tinted = 0;
  for (int y = 20; y < 44; ++y) {
    for (int x = 20; x < 44; ++x) tinted += isNear(picture.pixel(x, y), {255, 128, 0}, 12) ? 0 : 1;
  }
  CHECK(tinted == 0);
}

TEST_CASE("no colour appears between two labels, and each has its own opacity") {
  const std::string map = "map LABELS  colors [ 1 0 0, 0 1 0, 0 0 1 ]  opacity [ 0.5, 1, 1 ]";
  const Picture picture =
      Canvas().draw(TestScene(unitView + volumeOf("x < 4 ? 0 : x < 8 ? 1 : 3", map, "thickness 1")));
  CHECK(picture.at(0.1, 0.5) == black);
  CHECK(isNear(picture.at(0.4, 0.5), {128, 0, 0}));
  CHECK(isNear(picture.at(0.6, 0.5), blue));
  for (int x = 0; x < 64; ++x) CHECK(picture.pixel(x, 30)[1] == 0);
}

TEST_CASE("thin walls leave no stripes in the light, so the usual step looks like the finest") {
  const TestScene scene(R"(OrthographicCamera { position 64 64 200  height 50  farDistance 300 }
    DirectionalLight { direction 0.25 -0.3 -1 } DEF steps Complexity { }
    SoCudaVolume { input SoCudaGaussian { sigma 1.5 1.5 1.5  input SoCudaNoise { dimensions 128 128 128 } }
                   colorMap SoCudaColorMap { range 0.52 0.6  colors 1 1 1  opacity [ 0, 0.9 ] } })");
  Canvas canvas;
  const Picture usual = canvas.draw(scene);
  REQUIRE(usual.countOf(black) < 100);
  scene.set("steps.value", "1");
  CHECK(canvas.draw(scene).differencesFrom(usual, 16) < 400);
}
