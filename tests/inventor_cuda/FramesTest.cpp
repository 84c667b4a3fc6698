// What must hold from frame to frame, and as scenes and OpenGL contexts come and go.
#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"

using namespace test;

namespace {

/// A point over a texture. The buffer `place` moves the point, and `color` colours the texture.
std::string pointOverTexture(const std::string& caching = "AUTO") {
  return "Separator { renderCaching " + caching + ' ' + unitView + unlit + "Separator { renderCaching " + caching +
         " SoCudaTexture2 { input DEF color SoCudaBufferObject { components 3  values [ 1, 0, 0 ] } }" + unitSquare +
         "} Separator { renderCaching " + caching + R"( DrawStyle { pointSize 8 }
           SoCudaShape { vertices DEF place SoCudaBufferObject { components 3  values [ 0.25, 0.25, 1 ] } } } })";
}

/// All that is drawn for each view, in the lower left quarter. `color` makes it red or green.
std::string viewDependent(const std::string& caching = "AUTO") {
  return "Separator { renderCaching " + caching + ' ' + unitView + unlit + " Separator { renderCaching " + caching + R"(
    DrawStyle { pointSize 8 }
    SoCudaPointCloud { vertices SoCudaMemset { dimensions 1 1 1  value [ 0.1, 0.4, 1 ] }
                       colors DEF color SoCudaBufferObject { components 3  values [ 1, 0, 0 ] } }
    Translation { translation 0.1 0.1 0 } Scale { scaleFactor 0.2 0.2 0.2 }
    SoCudaSlice { input USE color }
    Translation { translation 1.5 0 0 }
    SoCudaVolume { input SoCudaCalculator { a USE color  expression "a.g" }
                   colorMap SoCudaColorMap { colors [ 1 0 0, 0 1 0 ]  opacity 1  range 0 1 } } } })";
}

void checkAllAre(const Picture& picture, const Rgb& color) {
  for (const auto& [x, y] : {std::pair{0.1, 0.4}, {0.1, 0.1}, {0.4, 0.1}}) CHECK(picture.at(x, y) == color);
}

void write(const TestScene& scene, const char* buffer, std::array<float, 3> values) {
  REQUIRE(scene.get<SoCudaBufferObject>(buffer).copyFromHost(values.data(), sizeof(values)));
}

void checkShows(const Picture& picture, double place, const Rgb& color) {
  CHECK(picture.at(place, place) == white);
  CHECK(picture.at(1 - place, 1 - place) == color);
}

}  // namespace

TEST_CASE("16 changing shapes and a texture take one hand-over a frame, and allocate nothing") {
  std::string text = unitView + unlit + "DEF noise SoCudaNoise { dimensions 50 50 1  components 3 }" +
                     "Separator { SoCudaTexture2 { input USE noise }" + unitSquare + "}";
  for (int shape = 0; shape < 16; ++shape)
    text += "Separator { SoCudaShape { vertices SoCudaMemset { input USE noise  size 1 1 1  value " +
            std::to_string(shape) + " } } }";
  const TestScene scene(text);
  Canvas canvas;
  // The first change takes a second array, and leaves the first for an undo.
  canvas.draw(scene);
  scene.set("noise.seed", "99");
  Picture last = canvas.draw(scene);
  for (int frame = 1; frame < 6; ++frame) {
    scene.set("noise.seed", std::to_string(frame));
    const Counters before = SoCuda::getCounters();
    const Picture picture = canvas.draw(scene);
    const Counters after = SoCuda::getCounters();
    CHECK(after.handOvers - before.handOvers == 1);
    CHECK(after.evaluations - before.evaluations == 17);
    CHECK(after.allocations == before.allocations);
    CHECK(after.bytesToHost - before.bytesToHost < 4096);
    CHECK(after.stagedHandOvers - before.stagedHandOvers == (onGpu() ? 0 : 1));
    CHECK(picture.differencesFrom(last) > 0);
    last = picture;
  }
  CHECK(costOf(&Counters::handOvers, [&] { CHECK(canvas.draw(scene).differencesFrom(last) == 0); }) == 0);
}

TEST_CASE("a shape that is switched off stops being computed") {
  const TestScene scene(unitView + R"(
    DEF toggle Switch { whichChild 0  SoCudaShape { vertices DEF hidden SoCudaNoise { components 3 } } }
    SoCudaShape { vertices DEF shown SoCudaNoise { components 3 } })");
  Canvas canvas;
  canvas.draw(scene);
  scene.set("toggle.whichChild", "-1");
  const auto evaluationsWith = [&](const char* seed) {
    scene.set("hidden.seed", seed);
    scene.set("shown.seed", seed);
    return costOf(&Counters::evaluations, [&] { canvas.draw(scene); });
  };
  evaluationsWith("1");
  CHECK(evaluationsWith("2") == 1);
}

TEST_CASE("render caches do not freeze device data") {
  const TestScene scene(pointOverTexture(GENERATE("ON", "AUTO", "OFF")));
  Canvas canvas;
  for (int frame = 0; frame < 10; ++frame) checkShows(canvas.draw(scene), 0.25, red);
  CHECK(scene.bounds().getMax()[2] == 1);
  write(scene, "place", {0.75F, 0.75F, 3});
  write(scene, "color", {0, 1, 0});
  for (int frame = 0; frame < 10; ++frame) checkShows(canvas.draw(scene), 0.75, green);
  CHECK(scene.bounds().getMax()[2] == 3);
}

TEST_CASE("arrays and viewports may change their size") {
  const TestScene scene(unitView + unlit + R"(
    Separator { SoCudaTexture2 { input DEF image SoCudaMemset { value [ 1, 0, 0 ] } })" +
                        unitSquare + R"(}
    DrawStyle { pointSize 4 }
    SoCudaShape { vertices DEF points SoCudaMemset { value [ 0.25, 0.25, 1 ] } })");
  Canvas canvas;
  const std::int64_t staged = costOf(&Counters::stagedHandOvers, [&] {
    for (const std::string size : {"1 1 1", "1000 1000 1", "0 1 1", "17 1 1"}) {
      CAPTURE(size);
      scene.set("image.dimensions", size);
      scene.set("points.dimensions", size);
      checkShows(canvas.draw(scene), 0.25, size == "0 1 1" ? white : red);
    }
    for (const SbVec2s& viewport : {SbVec2s(1, 1), SbVec2s(1921, 1079), SbVec2s(0, 0), SbVec2s(64, 64)}) {
      canvas.resize(viewport[0], viewport[1]);
      scene.get("image").touch();
      const Picture picture = canvas.draw(scene);
      if (viewport[0] > 1) CHECK(picture.at(0.5, 0.5) == red);
    }
  });
  CHECK((staged == 0) == onGpu());
}

TEST_CASE("one scene draws in two OpenGL contexts, and outlives either") {
  const TestScene scene(pointOverTexture());
  auto first = std::make_unique<Canvas>();
  Canvas second;
  checkShows(first->draw(scene), 0.25, red);
  checkShows(second.draw(scene), 0.25, red);
  write(scene, "color", {0, 1, 0});
  checkShows(second.draw(scene), 0.25, green);
  checkShows(first->draw(scene), 0.25, green);
  first.reset();
  write(scene, "place", {0.75F, 0.75F, 1});
  checkShows(second.draw(scene), 0.75, green);
}

TEST_CASE("nothing is left behind, whether the scene or the OpenGL context goes first") {
  const bool sceneGoesFirst = GENERATE(true, false);
  const Counters before = SoCuda::getCounters();
  for (int round = 0; round < 50; ++round) {
    auto scene = std::make_unique<TestScene>(pointOverTexture());
    auto canvas = std::make_unique<Canvas>();
    checkShows(canvas->draw(*scene), 0.25, red);
    CHECK(SoCuda::getCounters().registrations - before.registrations == (onGpu() ? 2 : 0));
    if (sceneGoesFirst) scene.reset();
    canvas.reset();
    REQUIRE(SoCuda::getCounters().registrations == before.registrations);
  }
  CHECK(SoCuda::getCounters().bytesHeld == before.bytesHeld);
}

TEST_CASE("volumes, slices and clouds follow their data through caches, sizes and OpenGL contexts, and leave nothing") {
  const bool sceneGoesFirst = GENERATE(true, false);
  const Counters before = SoCuda::getCounters();
  auto scene = std::make_unique<TestScene>(viewDependent(GENERATE("ON", "AUTO")));
  auto first = std::make_unique<Canvas>();
  auto second = std::make_unique<Canvas>(64, 64, 4);
  for (int frame = 0; frame < 10; ++frame) checkAllAre((frame % 5 == 0 ? second : first)->draw(*scene), red);
  write(*scene, "color", {0, 1, 0});
  checkAllAre(first->draw(*scene), green);
  first.reset();
  for (const short side : std::array<short, 4>{1, 301, 0, 64}) {
    second->resize(side, side);
    const Picture picture = second->draw(*scene);
    if (side > 1) checkAllAre(picture, green);
  }
  if (sceneGoesFirst) scene.reset();
  second.reset();
  CHECK(SoCuda::getCounters().registrations == before.registrations);
  scene.reset();
  CHECK(SoCuda::getCounters().bytesHeld == before.bytesHeld);
  CHECK((SoCuda::getCounters().stagedHandOvers == before.stagedHandOvers) == onGpu());
}

TEST_CASE("stock shapes look the same after volumes, slices, clouds and legends") {
  const std::string before =
      unitView + R"(DirectionalLight { } Material { diffuseColor 1 0.5 0 } ClipPlane { plane 0 -1 0 -0.9 }
    Texture2 { image 2 1 3 0xffffff 0x00ff80 } DEF ball Separator { Translation { translation 0.2 0.75 0 } Sphere { radius 0.2 } })";
  const std::string after =
      "Translation { translation 0.4 0 0 } USE ball  Material { transparency 0.5 } "
      "Translation { translation 0.3 0 0.3 } USE ball";
  Canvas canvas(200, 200);
  const Picture expected = canvas.draw(TestScene(before + after));
  const Picture picture =
      canvas.draw(TestScene(before + viewDependent() + "SoCudaColorMap { range 0 1  legend \"A\" }" + after));
  // The upper rows come first.
  CHECK(std::equal(picture.rgb.begin(), picture.rgb.begin() + std::ptrdiff_t{3} * 200 * 70, expected.rgb.begin()));
  CHECK(picture.at(0.1, 0.1) == red);
}

TEST_CASE("a lit shape keeps its colour when one of ours has the same material, in this frame and the next") {
  const std::string ours = GENERATE("SoCudaSlice { input USE a }", "SoCudaVolume { input USE a }",
                                    "SoCudaPointCloud { vertices SoCudaNoise { components 3 } }",
                                    "SoCudaHeightField { input USE a  colorMap SoCudaColorMap { } }",
                                    "Cube { } SoCudaColorMap { range 0 1  legend \"A\" }");
  const std::string start = unitView + "DirectionalLight { } DEF a SoCudaNoise { dimensions 2 2 1 }";
  const std::string cube = " Translation { translation 0.2 0.8 0 } Cube { width 0.2  height 0.2 }";
  const Rgb expected = Canvas(300, 300).draw(TestScene(start + cube)).at(0.2, 0.8);
  const TestScene scene(start + "Separator { Scale { scaleFactor 0.2 0.2 0.2 } " + ours + '}' + cube);
  Canvas canvas(300, 300);
  CAPTURE(ours);
  for (int frame = 0; frame < 2; ++frame) CHECK(canvas.draw(scene).at(0.2, 0.8) == expected);
}

TEST_CASE("a deleted scene's objects go with the next frame") {
  Canvas canvas;
  const Counters before = SoCuda::getCounters();
  canvas.draw(TestScene(pointOverTexture()));
  canvas.draw(TestScene(unitView));
  CHECK(SoCuda::getCounters().registrations == before.registrations);
  CHECK(SoCuda::getCounters().bytesHeld == before.bytesHeld);
}
