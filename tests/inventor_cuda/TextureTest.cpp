#include <Inventor/nodes/SoCamera.h>

#include <limits>

#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Messages.h"

using namespace test;

namespace {

/// Each texel is a block of one colour, over a blue backdrop.
std::string texturedSquare(const std::string& fields) {
  return unitView + unlit + "Separator { BaseColor { rgb 0 0 1 } Translation { translation 0 0 -1 }" + unitSquare +
         "} Complexity { textureQuality 0.1 } DEF texture SoCudaTexture2 { " + fields + " }" + unitSquare;
}

std::vector<Rgb> rowOf(const Picture& picture, int texels) {
  std::vector<Rgb> row(texels);
  for (int texel = 0; texel < texels; ++texel) row[texel] = picture.at((texel + 0.5) / texels, 0.5);
  return row;
}

constexpr Rgb gray(int level) { return {level, level, level}; }

}  // namespace

TEST_CASE("an RGB image of odd width reads back exactly, shared or staged") {
  const Layout layout{ElementType::UINT8, {37, 37, 1}, 3};
  const Values values = randomValues(layout);
  const TestScene scene(std::string("DEF context SoCudaContext { device SoCudaDevice { useGL ") +
                        GENERATE("TRUE", "FALSE") + " } }" + texturedSquare(""));
  const Ref<SoCudaBufferObject> image = bufferOf(layout, values);
  image->context = &scene.get<SoNode>("context");
  scene.set("texture.input", image.get());

  const Picture picture = Canvas(37, 37).draw(scene);
  Values shown;
  for (int index = 0; index < 37 * 37; ++index) {
    for (const int channel : picture.pixel(index % 37, index / 37)) shown.emplace_back(channel);
  }
  CHECK((shown == values));
}

TEST_CASE("values become colours as the colour map says") {
  const auto [data, colorMap, expected] = GENERATE(table<std::string, std::string, std::vector<Rgb>>({
      {"values [ -1, 0, 4 ]", "", {black, gray(51), white}},
      {"type UINT8  values [ 10, 20, 30 ]", "", {gray(10), gray(20), gray(30)}},
      {"type INT16  values [ 10, 20, 60 ]", "", {black, gray(51), white}},
      {"type COMPLEX_FLOAT  values [ 0, 0, 0, -1, -3, 4 ]", "", {black, gray(51), white}},
      {"components 3  values [ 1, 0, 0, 0, 0.2, 0 ]", "", {red, {0, 51, 0}}},
      {"components 2  values [ 100, 1, 200, 1, 200, 0.2 ]", "map GRAY", {black, white, {51, 51, 255}}},
      {"components 4  values [ 4, 0, 0, 1 ]", "", {red}},
      {"type UINT8  components 2  values [ 200, 255 ]", "range 0 1000", {gray(51)}},
      {"values [ 7, 7 ]", "", {black, black}},
      {"values [ -9, 2, 99 ]", "range 0 10", {black, gray(51), white}},
      {"type UINT8  values [ 10, 20, 60 ]", "map GRAY", {black, gray(51), white}},
      {"values [ 1, 10, 100000 ]", "scale LOG", {black, gray(51), white}},
      {"values [ 0, 1e-4, 0.1, 100 ]", "scale LOG", {black, black, gray(128), white}},
      {"values [ 0, 1 ]", "map VIRIDIS", {{68, 1, 84}, {253, 231, 37}}},
      {"values [ 0, 1, 5 ]", "colors [ 1 0 0, 0 1 0 ]", {red, {204, 51, 0}, green}},
      {"values [ 0, 1, 5 ]", "colors 1 0 0  opacity [ 0, 1 ]", {blue, {51, 0, 204}, red}},
      {"type UINT8  components 4  values [ 255, 0, 0, 51, 255, 0, 0, 255 ]", "", {{51, 0, 204}, red}},
  }));
  CAPTURE(data, colorMap);
  const TestScene scene(texturedSquare("input SoCudaBufferObject { " + data + " }" +
                                       (colorMap.empty() ? "" : " colorMap SoCudaColorMap { " + colorMap + " }")));
  const std::vector<Rgb> shown = rowOf(Canvas().draw(scene), static_cast<int>(expected.size()));
  CAPTURE(shown, expected);
  CHECK(std::ranges::equal(shown, expected, [](const Rgb& a, const Rgb& b) { return isNear(a, b, 1); }));
}

TEST_CASE("NaN leaves a hole, and infinity does not spoil the range") {
  using Limits = std::numeric_limits<double>;
  const TestScene scene(texturedSquare(""));
  scene.set("texture.input",
            bufferOf({ElementType::FLOAT, {5, 1, 1}}, {0, Limits::quiet_NaN(), 1, 5, Limits::infinity()}).get());
  CHECK(rowOf(Canvas().draw(scene), 5) == std::vector{black, blue, gray(51), white, white});
}

TEST_CASE("a texture follows its data, its size and its colour map") {
  Canvas canvas;
  const TestScene scene(
      texturedSquare("input DEF data SoCudaBufferObject { values [ 0, 1 ] }  colorMap DEF map SoCudaColorMap { }"));
  CHECK(rowOf(canvas.draw(scene), 2) == std::vector{black, white});
  scene.set("data.values", "[ 1, 0, 1 ]");
  CHECK(rowOf(canvas.draw(scene), 3) == std::vector{white, black, white});
  scene.set("map.colors", "[ 1 0 0, 0 1 0 ]");
  CHECK(rowOf(canvas.draw(scene), 3) == std::vector{green, red, green});
}

TEST_CASE("an image whose matrix turns y over stands upright") {
  const TestScene scene(texturedSquare(
      "input SoCudaBufferObject { dimensions 1 2 1  values [ 1, 0 ]  matrix 1 0 0 0  0 -1 0 0  0 0 1 0  0 1 0 1 }"));
  const Picture picture = Canvas().draw(scene);
  CHECK(picture.at(0.5, 0.75) == white);
  CHECK(picture.at(0.5, 0.25) == black);
}

TEST_CASE("a distant texture is averaged, and its mipmaps follow the data") {
  Canvas canvas(8, 8);
  const TestScene scene(unitView + unlit + R"(SoCudaTexture2 {
      input DEF data SoCudaMemset { input SoCudaNoise { dimensions 512 512 1 }  size 1 1 1 }
      colorMap SoCudaColorMap { range 0 1 }
    })" + unitSquare);
  const Picture noise = canvas.draw(scene);
  for (int x = 0; x < 8; ++x) CHECK(isNear(noise.pixel(x, x), gray(128), 6));
  scene.set("data.size", "0 0 0");
  scene.set("data.value", "1");
  CHECK(canvas.draw(scene).countOf(white) == 64);
}

TEST_CASE("a texture ends with its separator, and takes turns with Coin's own") {
  const std::string strip = "Translation { translation 1 0 0 }" + unitSquare;
  const TestScene scene(unitView + unlit + "Scale { scaleFactor 0.25 1 1 } Texture2 { image 1 1 3 0x00ff00 }" +
                        unitSquare + "Separator { SoCudaTexture2 { input SoCudaMemset { value [ 1, 0, 0 ] } }" + strip +
                        "} Translation { translation 1 0 0 }" + strip + "Texture2 { }" + strip);
  Canvas canvas;
  for (int frame = 0; frame < 4; ++frame) CHECK(rowOf(canvas.draw(scene), 4) == std::vector{green, red, green, white});
}

TEST_CASE("a texture leaves the alpha test alone") {
  const std::string texture = "SoCudaTexture2 { input SoCudaMemset { value [ 1, 0, 0, 0.5 ] } }";
  Canvas canvas;
  CHECK(canvas.draw(TestScene(unitView + unlit + "AlphaTest { function GREATER  value 0.9 }" + texture + unitSquare))
            .at(0.5, 0.5) == black);
  CHECK(canvas
            .draw(TestScene(unitView + unlit + texture + "Texture2 { } TransparencyType { value NONE }" +
                            "Material { diffuseColor 1 1 1  transparency 1 }" + unitSquare))
            .at(0.5, 0.5) == white);
}

TEST_CASE("a texture is right in the frame that reveals it inside a render cache") {
  const TestScene scene(unitView + unlit + R"(
    Separator {
      renderCaching ON
      Complexity { textureQuality 1 }
      LOD { range 100  Texture2 { image 1 1 3 0x00ff00 } SoCudaTexture2 { input SoCudaMemset { value [ 1, 0, 0 ] } } })" +
                        unitSquare + "}");
  Canvas canvas;
  for (int frame = 0; frame < 4; ++frame) CHECK(canvas.draw(scene).at(0.5, 0.5) == green);
  auto& camera = dynamic_cast<SoCamera&>(*scene.root().getChild(0));
  camera.position.setValue(0.5F, 0.5F, 200);
  camera.farDistance = 300;
  for (int frame = 0; frame < 2; ++frame) CHECK(canvas.draw(scene).at(0.5, 0.5) == red);
}

TEST_CASE("a texture that cannot be made says why, and leaves its shapes plain") {
  const auto [fields, cause] = GENERATE(table<std::string, std::string>({
      {"input DEF noise SoCudaNoise { dimensions 4 4 4 }", "a volume of 4 x 4 x 4"},
      {"input DEF noise SoCudaNoise { dimensions 1000000 1 1 }", "input: an image of 1000000 x 1 is too large"},
      {"input DEF noise SoCudaNoise { }  colorMap Material { }", "is not an SoCudaColorMap"},
      {"input DEF noise SoCudaNoise { }  colorMap SoCudaColorMap { scale LOG  range 0 1 }",
       "range: a LOG scale must start above 0"},
  }));
  Messages messages;
  Canvas canvas;
  const TestScene scene(texturedSquare(fields));
  canvas.draw(scene);
  scene.set("noise.seed", "1");
  CHECK(canvas.draw(scene).at(0.5, 0.5) == white);
  CHECK_THAT(messages.takeOne(), mentions("SoCudaTexture2 \"texture\"") && mentions(cause));
}
