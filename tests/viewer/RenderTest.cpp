
#include <nlohmann/json.hpp>
#include <numeric>

#include "tests/support/Arrays.h"
#include "tests/support/Canvas.h"
#include "tests/support/Rendered.h"
#include "tests/support/TestScene.h"

using namespace test;

TEST_CASE("an ordinary scene gets a camera and a light") {
  const TempFolder folder;
  const std::string scene =
      "Translation { translation 500 0 0 } Material { diffuseColor 1 0 0  ambientColor 0 0 0 } Sphere { radius 40 }";
  const Picture picture = rendered(folder.write("a.iv", ivHeader + scene));
  CHECK(picture.width == 96);
  CHECK(picture.height == 64);
  CHECK(isNear(picture.at(0.5, 0.5), red, 30));
  CHECK(picture.at(0.5, 0.01) == black);
  CHECK(picture.countOf(black) < 96 * 64 - 1000);
}

TEST_CASE("a flat scene is not seen edge on") {
  const std::string side = GENERATE("width", "height", "depth");
  const TempFolder folder;
  CHECK(rendered(folder.write("a.iv", ivHeader + unlit + "Cube { " + side + " 0 }")).countOf(white) > 40 * 40);
}

TEST_CASE("--view looks from the positive end of an axis") {
  std::string scene = ivHeader + unlit;
  for (const std::string place : {"1 0 0", "0 1 0", "0 0 1"}) {
    scene += "Separator { BaseColor { rgb " + place + " } Translation { translation " + place +
             " } Cube { width 1.9 height 1.9 depth 1.9 } }";
  }
  const auto [axis, color] = GENERATE(table<std::string, Rgb>({{"x", red}, {"y", green}, {"z", blue}}));
  const TempFolder folder;
  CHECK(rendered(folder.write("a.iv", scene), {"--view", axis}).at(0.5, 0.5) == color);
}

TEST_CASE("node kits, text, PNG textures and VRML viewpoints work") {
  const TempFolder folder;
  const std::array<std::uint8_t, 12> column{255, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 255};
  REQUIRE(SoCuda::writeArray(folder / "a.png", {column.data(), {ElementType::UINT8, {1, 4, 1}, 3}}));
  const Picture kit = rendered(
      folder.write("kit.iv", ivHeader + unlit + "Texture2 { filename \"a.png\" } ShapeKit { shape Cube { } }"));
  CHECK(kit.at(0.5, 0.7) == red);
  CHECK(kit.at(0.5, 0.3) == blue);
  CHECK(rendered(folder.write("text.iv", ivHeader + unlit + "Text2 { string \"Hello\" }")).countOf(white) > 20);

  const Picture cone = rendered(folder.write("cone.wrl",
                                             "#VRML V2.0 utf8\nViewpoint { position 0 10 0  orientation 1 0 0 -1.5708 }"
                                             "Shape { geometry Cone { } }"));
  CHECK(96 * 64 - cone.countOf(black) == Approx(155).margin(30));
}

TEST_CASE("a scene with nothing to show gets a warning, and a data file that cannot be read no picture") {
  const TempFolder folder;
  const Outcome empty = ivcuda({"render", folder.write("a.iv", ivHeader + "SoCudaNoise { }"), "-o", folder / "a.png"});
  CHECK(empty.status == 0);
  CHECK_THAT(empty.err, mentions("warning: nothing shows"));
  CHECK(ivcuda({"render", "LICENSE", "-o", folder / "b.png"}).status == 1);
  CHECK_FALSE(std::filesystem::exists(folder / "b.png"));
}

TEST_CASE("an image file is shown upright and in proportion") {
  const std::string name = GENERATE("a.png", "a.npy", "a.tif", "a.nrrd");
  const TempFolder folder;
  const std::array<std::uint8_t, 12> column{255, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 255};
  REQUIRE(SoCuda::writeArray(folder / name, {column.data(), {ElementType::UINT8, {1, 4, 1}, 3}}));
  const Picture picture = rendered(folder / name);
  CHECK(picture.at(0.5, 0.85) == red);
  CHECK(picture.at(0.5, 0.15) == blue);
  CHECK(96 * 64 - picture.countOf(black) == Approx(60 * 15).margin(120));
}

TEST_CASE("an image's matrix turns and stretches it") {
  const TempFolder folder;
  const std::array<std::uint8_t, 12> rows{255, 0, 0, 0, 0, 255, 255, 0, 0, 0, 0, 255};
  const inventor_cuda::Matrix downwards{{{0, 1, 0, 0}, {-4, 0, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
  REQUIRE(SoCuda::writeArray(folder / "a.nii", {rows.data(), {ElementType::UINT8, {2, 2, 1}, 3, downwards}}));
  const Picture picture = rendered(folder / "a.nii");
  CHECK(picture.at(0.5, 0.85) == red);
  CHECK(picture.at(0.5, 0.15) == blue);
  CHECK(96 * 64 - picture.countOf(black) == Approx(60 * 15).margin(120));
}

TEST_CASE("a slice across x or y is shown and saved as an image") {
  const TempFolder folder;
  const std::array<std::uint8_t, 12> rows{255, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 255};
  const Dimensions size = GENERATE(Dimensions{1, 2, 2}, Dimensions{2, 1, 2});
  const std::string path = folder / GENERATE("a.nrrd", "a.png");
  REQUIRE(SoCuda::writeArray(path, {rows.data(), {ElementType::UINT8, size, 3}}));
  const Picture picture = rendered(path);
  CHECK(picture.at(0.5, 0.85) == red);
  CHECK(picture.at(0.5, 0.15) == blue);
  CHECK(96 * 64 - picture.countOf(black) == Approx(60 * 60).margin(250));
}

TEST_CASE("a mesh file is shown with its faces and colours, and upright if it stands on z = 0") {
  const std::string vertices =
      GENERATE("-1 0 0 255 0 0\n1 0 0 255 0 0\n0 2 0 255 0 0\n", "-1 5 0 255 0 0\n1 5 0 255 0 0\n0 5 2 255 0 0\n");
  const TempFolder folder;
  const Picture picture = rendered(
      folder.write("a.ply",
                   "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
                   "property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\n"
                   "property list uchar int vertex_indices\nend_header\n" +
                       vertices + "3 0 2 1\n"));
  CHECK(picture.at(0.37, 0.25)[0] > 150);
  CHECK(picture.at(0.37, 0.25)[1] < 50);
  CHECK(picture.at(0.37, 0.75) == black);
}

TEST_CASE("scene time follows --time and --fps, and --sweep moves a field") {
  const TempFolder folder;
  const std::string scene = folder.write("a.iv", ivHeader + unitView + R"iv(LightModel { model BASE_COLOR }
    BaseColor { rgb = DEF mix Calculator { a = ElapsedTime { } . timeOut  expression "oA = vec3f(a / 5, b, 0)" } . oA }
    Cube { })iv");
  REQUIRE(ivcuda({"render", scene, "-o", folder / "f%04d.png", "--size", "8x8", "--frames", "3", "--time", "1", "--fps",
                  "0.5", "--sweep", "mix.b=1:0.2"})
              .status == 0);
  CHECK(isNear(readPicture(folder / "f0000.png").at(0.5, 0.5), {51, 255, 0}));
  CHECK(isNear(readPicture(folder / "f0001.png").at(0.5, 0.5), {153, 153, 0}));
  CHECK(isNear(readPicture(folder / "f0002.png").at(0.5, 0.5), {255, 51, 0}));
}

TEST_CASE("a Rotor follows scene time") {
  const TempFolder folder;
  const std::string scene = folder.write("a.iv", ivHeader + unitView + unlit + R"(Translation { translation 0.5 0.5 0 }
    Rotor { rotation 0 0 1 0.0001  speed 0.25 } Translation { translation 0.3 0 0 } Sphere { radius 0.1 })");
  CHECK(rendered(scene).at(0.7, 0.5) == white);
  CHECK(rendered(scene, {"--time", "1"}).at(0.5, 0.8) == white);
}

TEST_CASE("a failed node leaves the rest of the picture, and gives status 1") {
  const TempFolder folder;
  const std::string scene =
      ivHeader + unlit + "Cube { } SoCudaHeightField { input DEF gone SoCudaFile { filename \"gone.png\" } }";
  const Outcome outcome =
      ivcuda({"render", folder.write("a.iv", scene), "-o", folder / "a.png", "--frames", "3", "--size", "32x32"});
  CHECK(outcome.status == 1);
  CHECK(outcome.err == "ivcuda: error: SoCudaFile \"gone\": filename: cannot read \"" + folder / "gone.png" +
                           "\": No such file or directory\n");
  CHECK(readPicture(folder / "a.png").at(0.5, 0.5) == white);
}

TEST_CASE("the examples move, with one hand-over a frame and no allocation", "[fft]") {
  const std::string scene = GENERATE("data/terrain.iv", "data/spectrum.iv");
  CAPTURE(scene);
  const TempFolder folder;
  const Outcome outcome = ivcuda({"render", scene, "-o", folder / "%d.png", "--size", "160x90", "--frames", "3",
                                  "--fps", "1", "--samples", "1", "--background", "black", "--stats"});
  CHECK(outcome.err.empty());
  REQUIRE(outcome.status == 0);
  const nlohmann::json stats = nlohmann::json::parse(outcome.out);
  CHECK(stats["interop"] == onGpu());
  CHECK(stats["device"] == SoCuda::getDefaultDevice().name);
  CHECK(stats["hand_overs"] == 1);
  CHECK(stats["evaluations"] == 1);
  CHECK(stats["allocations"] == 0);
  // A terrain's tree has 16 bytes for each 768 samples.
  CHECK(stats["bytes_to_host"] < 4096 + (scene == "data/terrain.iv" ? 1024 * 1024 / 48 : 0));

  const Picture first = readPicture(folder / "0.png");
  CHECK(first.countOf(black) < 160 * 90 * 2 / 3);
  CHECK(first.differencesFrom(readPicture(folder / "2.png"), 8) > 500);
}

TEST_CASE("the examples of the algorithms show what they say", "[fft]") {
  // Over the whole picture, the processed image is nearer to the original than the spoilt one is.
  const auto [scene, spoilt, mended] = GENERATE(table<std::string, std::string, std::string>(
      {{"data/edges.iv", "noisy", "denoised"}, {"data/notch.iv", "striped", "restored"}}));
  CAPTURE(scene);
  const TempFolder folder;
  const Outcome outcome = ivcuda({"run", scene, "--save", "image=" + folder / "a.npy", "--save",
                                  spoilt + "=" + folder / "b.npy", "--save", mended + "=" + folder / "c.npy"});
  REQUIRE(outcome.status == 0);
  const std::string errors =
      folder.write("errors.iv", ivHeader + R"iv(DEF gain SoCudaCalculator { a SoCudaFile { filename "a.npy" }
      b SoCudaFile { filename "b.npy" } c SoCudaFile { filename "c.npy" } expression "abs(b - a) - 1.5 * abs(c - a)" })iv");
  CHECK(nlohmann::json::parse(ivcuda({"run", errors, "--print", "gain"}).out)["mean"] > 0);
  CHECK(rendered(scene).countOf(black) < 96 * 64 - 1000);
}

TEST_CASE("the seismic example's frequencies lie in its wavelet's band", "[fft]") {
  const Outcome outcome = ivcuda({"run", "data/seismic.iv", "--print", "frequency"});
  CHECK(nlohmann::json::parse(outcome.out)["mean"] == Approx(30).margin(10));
  CHECK(rendered("data/seismic.iv").countOf(black) < 96 * 64 - 2000);
}

TEST_CASE("a signal is shown as a curve") {
  const TempFolder folder;
  std::vector<float> ramp(40'000);
  std::iota(ramp.begin(), ramp.end(), 0.0F);
  ramp[5] = INFINITY;
  REQUIRE(SoCuda::writeArray(folder / "a.npy", {ramp.data(), {ElementType::FLOAT, {40'000, 1, 1}}}));
  CHECK(96 * 64 - rendered(folder / "a.npy", {"--samples", "1"}).countOf(black) == Approx(90).margin(30));
}

TEST_CASE("the view follows a slice that is swept towards it") {
  const TempFolder folder;
  const std::string scene =
      folder.write("a.iv", ivHeader + "DEF slice SoCudaSlice { index 0  input SoCudaNoise { dimensions 8 8 90 } }");
  const Picture last = rendered(scene, {"--view", "z", "--set", "slice.index=89"});
  CHECK(last.countOf(black) < 96 * 64 / 2);
  CHECK(rendered(scene, {"--view", "z", "--frames", "3", "--sweep", "slice.index=0:89"}).differencesFrom(last, 1) == 0);
}
