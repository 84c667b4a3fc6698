#include "interop/gl/Gl.h"

#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/elements/SoGLCacheContextElement.h>
#include <Inventor/misc/SoContextHandler.h>
#include <Inventor/nodes/SoCube.h>
#include <fmt/format.h>

#include "tests/support/Catch.h"
#include "tests/support/Ways.h"

using namespace test;

namespace {

const std::string blobs =
    "SoCudaCalculator { dimensions 40 40 40  expression \"sin(x / 3) + sin(y / 4) + sin(z / 3.5)\" }";
const std::string blobSurface = "DEF shape SoCudaIsosurface { level 0.8  input " + blobs + " }";
const std::string lamp = "DirectionalLight { direction 0.4 0.6 -0.7 }";

std::string cameraAt(const std::string& place) {
  return "DEF camera PerspectiveCamera { position " + place +
         " orientation 1 0.1 0 1.1  nearDistance 0.5  farDistance 200 }";
}

const std::string besideBlobs = cameraAt("22 -32 45");

/// Within the box of `blobs`.
std::string cloudAt(int seed, const std::string& color) {
  return fmt::format(
      "Separator {{ BaseColor {{ rgb {} }} Scale {{ scaleFactor 40 40 40 }} DrawStyle {{ pointSize 3 }} "
      "SoCudaPointCloud {{ vertices SoCudaNoise {{ dimensions 500 1 1  components 3  seed {} }} }} }}",
      color, seed);
}

}  // namespace

TEST_CASE("kernels draw triangles as OpenGL does") {
  const std::string wave =
      R"iv(SoCudaCalculator { dimensions 30 25 1  expression [ "x * 1.4", "y * 1.6", "x == 9 && y == 9 ? nan : 20 + 6 * sin(x / 3) * sin(y / 4)" ] })iv";
  const std::string text = GENERATE_COPY(Catch::Generators::values<std::string>({
      besideBlobs + lamp + blobSurface,
      cameraAt("18 14 21") + lamp + blobSurface,
      cameraAt("4.7 3 6.3") + lamp + blobSurface,
      "OrthographicCamera { position 20 -60 60  orientation 1 0 0 1.1  height 50  nearDistance 75  farDistance 105 }" +
          lamp + blobSurface,
      besideBlobs + lamp + "Transform { translation 40 0 0  scaleFactor -1 0.7 1.2 }" + blobSurface,
      besideBlobs + lamp + "Sphere { radius 30 }" + blobSurface +
          "Translation { translation 30 10 20 } Cube { width 20  height 20  depth 20 }",
      besideBlobs + lamp + "ClipPlane { plane 0.4 0.2 -1 -15 }" + blobSurface,
      besideBlobs +
          "Environment { attenuation 0.0002 0.01 0.5 } PointLight { location 0 -10 50 } SpotLight { location 30 -20 30 "
          " direction 0 1 0  cutOffAngle 0.6  dropOffRate 0.05 }"
          "Material { specularColor 0.5 0.4 0.3  shininess 0.2  emissiveColor 0.1 0 0  ambientColor 0 0.5 0 }" +
          blobSurface,
      besideBlobs + lamp +
          "DEF shape SoCudaIsosurface { input SoCudaLabel { input SoCudaThreshold { level 1.6  input " + blobs +
          " } } }",
      besideBlobs + lamp +
          "ShapeHints { vertexOrdering COUNTERCLOCKWISE  shapeType SOLID } DEF shape SoCudaShape { shapeType GRID  "
          "vertices " +
          wave + " }",
      besideBlobs + lamp +
          "Scale { scaleFactor 40 40 40 } ShapeHints { vertexOrdering CLOCKWISE } DEF shape SoCudaShape { shapeType "
          "TRIANGLES "
          "vertices SoCudaNoise { dimensions 60 1 1  components 3 } colors SoCudaNoise { dimensions 60 1 1  components "
          "3  seed 2 } }",
  }));
  const int samples = GENERATE(1, 4);
  CAPTURE(text, samples);
  Canvas canvas(200, 150, samples);
  const TestScene scene(text);
  const Picture expected = drawnBy(Way::OPENGL, canvas, scene);
  REQUIRE(expected.countOf(black) < 200 * 150 * 7 / 8);
  const ChosenWay chosen(Way::KERNELS);
  const Picture found = canvas.draw(scene);
  CHECK(handOversOf(canvas, scene) == 1);
  // OpenGL rounds the corners, and with several samples lights a pixel at its middle.
  CHECK(found.differencesFrom(expected, samples > 1 ? 12 : 2) < 200 * 150 / 200);
}

TEST_CASE("no sample falls between two triangles that kernels draw") {
  Canvas canvas(257, 193, GENERATE(1, 4));
  const TestScene scene(
      "PerspectiveCamera { position 150 150 " + std::string(GENERATE("200", "9")) + " farDistance 900 }" + unlit +
      R"iv(SoCudaShape { shapeType GRID  vertices SoCudaCalculator { dimensions 600 600 1  expression [ "x / 2", "y / 2", "sin(x * y) / 8" ] } })iv");
  CHECK(drawnBy(Way::KERNELS, canvas, scene).countOf(white) == 257 * 193);
}

TEST_CASE("OpenGL keeps what kernels cannot honour, and a heap of large triangles") {
  const std::string heap =
      "Scale { scaleFactor 40 40 40 } SoCudaShape { shapeType TRIANGLES  vertices SoCudaNoise { dimensions 9000 1 1  "
      "components 3 } }";
  const std::string text = GENERATE_COPY(Catch::Generators::values<std::string>(
      {"DrawStyle { style LINES }" + blobSurface, "Material { transparency 0.5 }" + blobSurface,
       "Environment { fogType FOG }" + blobSurface, "PolygonOffset { }" + blobSurface,
       "DepthBuffer { test FALSE }" + blobSurface,
       "Texture2 { image 2 1 3 0xff0000 0x00ff00 } TextureCoordinatePlane { }" + blobSurface, heap}));
  CAPTURE(text);
  Canvas canvas;
  const TestScene scene(besideBlobs + lamp + text);
  CHECK(drawnBy(Way::KERNELS, canvas, scene).differencesFrom(drawnBy(Way::OPENGL, canvas, scene), 2) <=
        (text == heap ? 40 : 0));
}

TEST_CASE("the clouds, meshes and volumes of a frame share one hand-over, and it does not show") {
  const std::string haze = "SoCudaVolume { colorMap SoCudaColorMap { map MAGMA  opacity 0.02 } input " + blobs + " }";
  const std::string glass =
      "Separator { Material { transparency 0.5 } Translation { translation 20 0 30 } Sphere { radius 9 } }";
  const std::string apart = "Separator { Translation { translation 0 45 0 }" + haze + "}";
  const std::string unseen = "Separator { Translation { translation 0 -500 0 }" + cloudAt(5, "1 1 1") + haze + "}";
  using Parts = std::vector<std::string>;
  const Parts parts = GENERATE_COPY(Catch::Generators::values<Parts>({
      {cloudAt(1, "1 0 0"), cloudAt(2, "0 1 0"), cloudAt(3, "0 0 1")},
      {cloudAt(1, "1 0 0"), "Sphere { radius 25 }", glass, blobSurface, cloudAt(2, "0 1 0"), "Cube { }"},
      {haze, glass, cloudAt(1, "1 0 0"), apart, blobSurface},
      {blobSurface, cloudAt(1, "1 0 0"), "Group {" + haze + "}"},
      {haze, apart},
      {cloudAt(1, "1 0 0"), blobSurface, unseen},
  }));
  const int samples = GENERATE(1, 4);
  std::string together = besideBlobs + lamp;
  std::string separate = together;
  for (const std::string& part : parts) {
    together += part;
    separate += part + " Callback { } ";
  }
  CAPTURE(together, samples);
  Canvas canvas(120, 90, samples);
  const ChosenWay chosen(Way::KERNELS);
  const Picture expected = canvas.draw(TestScene(separate));
  const TestScene scene(together);
  // With boxes, separators cull.
  scene.bounds();
  for (int frame = 0; frame < 4; ++frame) CHECK(canvas.draw(scene).differencesFrom(expected, 1) <= 3);
  CHECK(handOversOf(canvas, scene) == 1);
}

TEST_CASE("a cloud is in the frame before anything that could tell") {
  const std::string square = "Coordinate3 { point [ 0 0 -1, 1 0 -1, 1 1 -1, 0 1 -1 ] } FaceSet { }";
  const std::string cloud =
      "DrawStyle { pointSize 9 } SoCudaPointCloud { vertices SoCudaMemset { dimensions 1 1 1  value [ 0.5, 0.5, 0 ] } "
      "}";
  const auto middleOf = [&](const std::string& before, const std::string& after) {
    return Canvas().draw(TestScene(unitView + unlit + before + "Separator {" + cloud + "}" + after)).at(0.5, 0.5);
  };
  CHECK(middleOf("", "BaseColor { rgb 1 0 0 }" + square) == white);
  CHECK(middleOf("", "Separator { DepthBuffer { test FALSE } BaseColor { rgb 1 0 0 }" + square + "}") == red);
  CHECK(isNear(middleOf("TransparencyType { value BLEND }",
                        "Material { diffuseColor 1 0 0  transparency 0.5 } Translation { translation 0 0 2 }" + square),
               {255, 128, 128}));
  CHECK(middleOf("", "Annotation { BaseColor { rgb 1 0 0 }" + square + "}") == red);
}

TEST_CASE("a host's abort callback is asked as before, and an aborted frame leaves nothing behind") {
  Canvas canvas;
  const TestScene scene(
      unitView + unlit + "Separator { Translation { translation 3 0 0 } SoCudaVolume { input " + blobs +
      " } } Cube { width 0  height 0 } DrawStyle { pointSize 9 }"
      "SoCudaPointCloud { vertices SoCudaMemset { dimensions 1 1 1  value [ 0.5, 0.5, 45 ] } } Info { }");
  canvas.draw(TestScene(""));
  struct Host {
    SoGLRenderAction action{SbViewportRegion(640, 64)};
    SoGLRenderAction::AbortCode atCube = SoGLRenderAction::ABORT;
    int infos = 0;
  } host;
  host.action.setCacheContext(SoGLCacheContextElement::getUniqueCacheContext());
  const auto ask = +[](void* closure) {
    Host& own = *static_cast<Host*>(closure);
    const SoNode& node = *own.action.getCurPathTail();
    own.infos += node.getTypeId().getName() == "Info" ? 1 : 0;
    return node.isOfType(SoCube::getClassTypeId()) ? own.atCube : SoGLRenderAction::CONTINUE;
  };
  host.action.setAbortCallback(ask, &host);
  const auto middle = [&] {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    host.action.apply(&scene.root());
    std::array<GLubyte, 4> pixel{};
    glReadPixels(32, 32, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
    return Rgb{pixel[0], pixel[1], pixel[2]};
  };
  CHECK(middle() == black);
  host.atCube = SoGLRenderAction::CONTINUE;
  // The volume is now culled, with no change in the scene.
  host.action.setViewportRegion(SbViewportRegion(64, 64));
  CHECK(middle() == white);
  CHECK(host.infos == 1);
  SoGLRenderAction::SoGLRenderAbortCB* callback = nullptr;
  void* closure = nullptr;
  host.action.getAbortCallback(callback, closure);
  CHECK(callback == ask);
  SoContextHandler::destructingContext(host.action.getCacheContext());
}
