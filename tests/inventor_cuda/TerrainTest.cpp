#include <Inventor/SoPickedPoint.h>
#include <Inventor/actions/SoCallbackAction.h>
#include <Inventor/actions/SoRayPickAction.h>
#include <fmt/format.h>
#include <inventor_cuda/SoCudaDetail.h>
#include <inventor_cuda/SoCudaHeightField.h>

#include "tests/support/Budgets.h"
#include "tests/support/Messages.h"
#include "tests/support/Ways.h"

using namespace test;

namespace {

const std::string hills = "(sin(x / 23) * sin(y / 31 + x / 90) + sin(x / 9 + y / 7) / 8)";

std::string terrainOf(const std::string& expression, const std::string& size = "301 283",
                      const std::string& fields = "") {
  return fmt::format(
      "DEF terrain SoCudaHeightField {{ exaggeration 20  colorMap SoCudaColorMap {{ map VIRIDIS  range -2 2 }} input "
      "SoCudaCalculator {{ dimensions {} 1  expression \"{}\" {} }} }}",
      size, expression, fields);
}

std::string viewFrom(const std::string& place, double tilt) {
  return fmt::format(
      "DEF camera PerspectiveCamera {{ position {} orientation 1 0 0 {:g} nearDistance 2  farDistance 9000 }}", place,
      tilt);
}

const std::string overHills = viewFrom("150 -90 190", 0.85);
const std::string sun = "DirectionalLight { direction 0.5 0.3 -0.7 }";

}  // namespace

TEST_CASE("a terrain's patches give the picture of all its triangles") {
  const std::string plain = terrainOf(hills);
  const std::string checks =
      R"(SoCudaCalculator { dimensions 32 32 1  expression [ "x / 32", "y / 32", "0.5", "x / 40" ] })";
  const std::string stripes = "Texture2 { image 2 2 3  0xff0000 0xffffff 0x00ff00 0x0000ff ";
  const std::string text = GENERATE_COPY(Catch::Generators::values<std::string>({
      overHills + sun + plain,
      viewFrom("120 100 26", 1.2) + sun + plain,
      viewFrom("104 40 0", 1.5) + sun + plain,
      viewFrom("150 -60 -150", 2.2) + "DirectionalLight { direction 0.5 0.3 0.7 }" + plain,
      "OrthographicCamera { position 150 -200 300  orientation 1 0 0 0.85  height 250  farDistance 900 }" + sun + plain,
      overHills + sun + "Cube { width 400  height 300  depth 12 }" + plain +
          "Translation { translation 200 100 0 } Sphere { radius 40 }",
      overHills + sun + "Transform { translation 300 0 0  scaleFactor -1 1 1 }" + plain,
      overHills + sun + "SoCudaTexture2 { input " + checks + " }" +
          terrainOf(hills, "301 283", "matrix 1 0 0 0  0 -1 0 0  0 0 1 0  0 283 0 1"),
      overHills + sun + "Scale { scaleFactor 10000 20000 0.6 }" +
          terrainOf(hills, "301 283", "matrix 1e-4 0 0 0  1e-5 4e-5 0 0  0 0 1 0  0 0 0 1"),
      overHills + sun + "ClipPlane { plane 0.4 0.2 -1 50 }" + plain,
      overHills + sun + terrainOf("hypot(x - 150, y - 100) < 50 || x == 250 ? nan : " + hills),
      overHills +
          "Environment { attenuation 0 0.004 0.5  fogType HAZE  fogVisibility 900 } PointLight { location 60 60 120 }"
          "SpotLight { location 220 120 200  cutOffAngle 1.5  dropOffRate 0.1 }"
          "Material { specularColor 0.5 0.4 0.3  shininess 0.1  emissiveColor 0.1 0 0 }" +
          plain,
      overHills + sun + "Texture2Transform { scaleFactor 2 1.5 }" + stripes + "model BLEND  blendColor 1 0.5 0 }" +
          plain,
      overHills + sun + "TextureCoordinatePlane { directionS 0.005 0 0  directionT 0 0.004 0.01 }" + stripes +
          "model REPLACE }" + plain,
      viewFrom("150 140 400", 0.1) + sun + "Material { transparency 0.5 }" + plain,
  }));
  const int samples = GENERATE(1, 4);
  CAPTURE(text, samples);
  Canvas canvas(200, 150, samples);
  const TestScene scene(text);
  const Picture patches = canvas.draw(scene);
  CHECK(handOversOf(canvas, scene) == 0);
  const std::int64_t handOvers = SoCuda::getCounters().handOvers;
  const Picture all = drawnBy(Way::OPENGL, canvas, scene);
  REQUIRE(SoCuda::getCounters().handOvers == handOvers + 1);
  REQUIRE(all.countOf(black) < 200 * 150 * 3 / 4);
  // Outlines move by parts of a pixel, and a pixel's light is the mean of its samples'.
  CHECK(patches.differencesFrom(all, 12) < 200 * 150 / 50);
}

TEST_CASE("a terrain's outline is within a pixel of that of all its triangles, a lone spike too") {
  const std::string camera = GENERATE(viewFrom("350 -500 60", 1.55), viewFrom("350 20 35", 1.5));
  Canvas canvas(300, 200);
  const TestScene scene(camera + unlit + "Scale { scaleFactor 1 0.2 1 }" +
                        terrainOf("x == 333 && y == 421 ? 3 : " + hills, "700 600"));
  const Picture patches = canvas.draw(scene);
  const Picture all = drawnBy(Way::OPENGL, canvas, scene);
  const auto topOf = [](const Picture& picture, int x) {
    int y = picture.height - 1;
    while (y > 0 && picture.pixel(x, y) == black) --y;
    return y;
  };
  REQUIRE(topOf(all, 150) > 30);
  for (int x = 0; x < 300; ++x) CHECK(std::abs(topOf(patches, x) - topOf(all, x)) <= 1);
}

TEST_CASE("a terrain has no cracks, whole or from bricks") {
  // The least budget makes neighbours differ by several levels.
  const auto [bricked, mebibytes] =
      GENERATE(table<const char*, std::size_t>({{"FALSE", 200}, {"TRUE", 200}, {"TRUE", 16}}));
  Canvas canvas(320, 240);
  const MemoryLimit limit(mebibytes << 20);
  const SoCuda::Streaming streaming;
  const TestScene scene(viewFrom("500 100 150", 0.5) + unlit +
                        terrainOf(hills + " + (sin(x / 40) * sin(y / 50) > 0.5) * sin(x * y) / 4", "1100 1030"));
  scene.set("terrain.bricked", bricked);
  for (const int height : {60, 150, 400}) {
    scene.set("camera.position", fmt::format("551 200 {}", height));
    for (int frame = 0; frame < 8; ++frame) CHECK(canvas.draw(scene).countOf(black) == 0);
  }
}

TEST_CASE("the seams between a terrain's bricks hardly show, from below or at a cut") {
  const std::string view = GENERATE(viewFrom("260 -40 -150", 2.2) + "DirectionalLight { direction 0.5 0.3 0.7 }",
                                    viewFrom("260 -150 10", 1.55) + sun + "ClipPlane { plane 0 1 0 70 }");
  Canvas canvas(320, 240);
  const MemoryLimit limit(200 << 20);
  const TestScene scene(view + terrainOf(hills, "520 400"));
  const Picture whole = canvas.draw(scene);
  scene.set("terrain.bricked", "TRUE");
  CHECK(canvas.draw(scene).differencesFrom(whole, 25) < 320 * 240 / 200);
}

TEST_CASE("a terrain costs by the pixel, and not by the sample") {
  using namespace inventor_cuda::algorithms;
  const auto patchesOf = [](int side, const std::string& expression) {
    const TestScene scene(
        fmt::format("DEF data SoCudaCalculator {{ dimensions {} {} 1  expression \"{}\" }}", side, side, expression));
    const inventor_cuda::Stream stream = inventor_cuda::defaultContext()->stream();
    inventor_cuda::Buffer memory;
    auto* const scale = memory.reserveFor<ValueScale>(stream.context(), 1);
    resolveScale(stream, {0, 1, false}, nullptr, 1, scale);
    const inventor_cuda::ConstArrayView image = scene.get("data").getOutput().value_or(inventor_cuda::ConstArrayView());
    inventor_cuda::Buffer work;
    PatchTree tree;
    tree.build(stream, {image, scale, image.layout.box(), image.layout.box()}, work);
    const double step = 2.0 / (side - 1);
    const Viewpoint view{.toEye = {{{step, 0, 0, -1}, {0, step, 0, -1}, {0, 0, 0.1, 0}, {0, 0, 0, 1}}},
                         .projection = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, 1}}},
                         .width = 256,
                         .height = 256};
    std::vector<Patch> patches;
    tree.choose(GridView(view), 0.5, {}, patches);
    return patches.size();
  };
  CHECK(patchesOf(1025, "x / 2000") == 1);
  CHECK(patchesOf(257, "sin(x / 16) * sin(y / 16)") == patchesOf(1025, "sin(x / 64) * sin(y / 64)"));
  CHECK(patchesOf(1025, "sin(x * y)") == 256 / patchCells * 256 / patchCells);
}

TEST_CASE("a terrain beyond the budget is drawn and picked from bricks as the whole is") {
  Canvas canvas(160, 120);
  const std::string text = viewFrom("1050 1020 70", 0.5) + sun + terrainOf("x == 1070 ? nan : " + hills, "1200 1100");
  const auto pickOf = [](const TestScene& scene) {
    SoRayPickAction pick{SbViewportRegion()};
    pick.setRay({100, 950, 300}, {3, -1, -1});
    pick.apply(&scene.root());
    REQUIRE(pick.getPickedPoint());
    const SoPickedPoint& point = *pick.getPickedPoint();
    const auto& detail = dynamic_cast<const SoCudaDetail&>(*point.getDetail());
    const double x = detail.getIndex()[0];
    const double y = detail.getIndex()[1];
    CHECK(detail.getValue() ==
          Approx(std::sin(x / 23) * std::sin(y / 31 + x / 90) + std::sin(x / 9 + y / 7) / 8).margin(1e-4));
    CHECK(point.getPoint()[0] == Approx(x).margin(1));
    CHECK(point.getPoint()[2] == Approx(20 * detail.getValue()).margin(1));
    CHECK(point.getTextureCoords()[0] == Approx((point.getPoint()[0] + 0.5) / 1200));
    return std::pair(point.getPoint(), point.getNormal());
  };
  Picture whole;
  std::pair<SbVec3f, SbVec3f> picked;
  {
    const TestScene scene(text);
    whole = canvas.draw(scene);
    picked = pickOf(scene);
  }
  const MemoryLimit limit(24 << 20);
  const TestScene scene(text);
  takePeak();
  CHECK(canvas.draw(scene).differencesFrom(whole, 4) < 160 * 120 / 100);
  CHECK(pickOf(scene) == picked);
  scene.set("camera.position", "600 -300 1500");
  CHECK(canvas.draw(scene).countOf(black) < 160 * 120 * 3 / 4);
  CHECK(takePeak() <= 24 << 20);
}

TEST_CASE("a terrain gives a callback all its triangles, from bricks too") {
  const TestScene scene(terrainOf(hills, "260 260"));
  scene.set("terrain.bricked", GENERATE("FALSE", "TRUE"));
  int count = 0;
  SoCallbackAction action;
  action.addTriangleCallback(
      SoShape::getClassTypeId(),
      [](void* sum, SoCallbackAction*, const SoPrimitiveVertex*, const SoPrimitiveVertex*, const SoPrimitiveVertex*) {
        ++*static_cast<int*>(sum);
      },
      &count);
  action.apply(&scene.root());
  CHECK(count == 2 * 259 * 259);
  CHECK(scene.get<SoCudaHeightField>("terrain").measure().value_or(SoCudaMeshShape::Measures()).triangleCount == count);
}

TEST_CASE("a terrain follows its data and its state from frame to frame") {
  Canvas canvas(100, 75);
  const TestScene scene(overHills + sun +
                        "DEF style DrawStyle { } DEF terrain SoCudaHeightField { exaggeration 20  input "
                        "DEF data SoCudaCalculator { dimensions 301 283 1  expression \"t * " +
                        hills + "\" } }");
  for (int step = 1; step < 6; ++step) {
    scene.set("data.t", fmt::format("{:g}", step / 4.0));
    scene.set("style.style", step == 3 ? "POINTS" : "FILLED");
    CHECK(handOversOf(canvas, scene) <= (step == 3 || step == 4 ? 2 : 1));
    Canvas fresh(100, 75);
    const Picture expected = fresh.draw(scene);
    CHECK(canvas.draw(scene).differencesFrom(expected) == 0);
  }
}
