#include <inventor_cuda/SoCuda.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "tests/support/Arrays.h"
#include "tests/support/Rendered.h"
#include "tests/support/TestScene.h"

using namespace inventor_cuda;
using namespace test;

namespace {

std::string vrmlBoxWith(const std::string& name) {
  return R"(#VRML V2.0 utf8
    Shape { geometry Box { }  appearance Appearance { material Material { diffuseColor 1 1 1  emissiveColor 1 1 1 }
                                                      texture DEF map ImageTexture { url ")" +
         name + "\" } } }";
}

std::string cubeWith(const std::string& name) {
  return ivHeader + unlit + "Texture2 { filename \"" + name + "\" } Cube { }";
}

void writeFlat(const std::string& path, const Rgb& color) {
  const std::array<std::uint8_t, 3> pixel{static_cast<std::uint8_t>(color[0]), static_cast<std::uint8_t>(color[1]),
                                          static_cast<std::uint8_t>(color[2])};
  REQUIRE(SoCuda::writeArray(path, {pixel.data(), {ElementType::UINT8, {1, 1, 1}, 3}}));
}

void writeWhitePng(const std::string& path, int bits) {
  std::FILE* const file = std::fopen(path.c_str(), "wb");
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_init_io(png, file);
  png_set_IHDR(png, info, 1, 1, bits, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, 0, 0);
  png_write_info(png, info);
  const std::array<png_byte, 2> row{255, 255};
  png_write_row(png, row.data());
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  std::fclose(file);
}

}  // namespace

TEST_CASE("a texture that cannot be read gets its cause, once") {
  const TempFolder folder;
  const std::vector<float> zeros(40'000);
  REQUIRE(SoCuda::writeArray(folder / "float.tif", {zeros.data(), {ElementType::FLOAT, {2, 2, 1}}}));
  REQUIRE(SoCuda::writeArray(folder / "wide.png", {zeros.data(), {ElementType::UINT8, {40'000, 1, 1}}}));
  folder.write("cut.png", readFile(folder / "wide.png").substr(0, 60));
  const auto [name, cause] = GENERATE(table<std::string, std::string>({
      {"cut.png", "truncated"},
      {"float.tif", "use SoCudaTexture2"},
      {"wide.png", "at most 32767 pixels"},
      {"missing.png", "no such file"},
  }));
  const std::string texture = "Texture2 { filename \"" + name + "\" }\n";
  const Outcome outcome = ivcuda({"run", folder.write("a.iv", ivHeader + texture + texture)});
  CHECK(outcome.status == 1);
  const std::string ofFirst = outcome.err.substr(0, outcome.err.find("at line 2"));
  const std::string ofSecond = outcome.err.substr(ofFirst.size());
  CHECK_THAT(ofFirst, mentions(cause) && !mentions("SoCudaFile:"));
  CHECK_THAT(ofSecond, mentions(cause) && mentions("at line 3"));
  CHECK(std::ranges::count(outcome.err, '\n') == 4);
}

TEST_CASE("a VRML texture is in the first picture, also one that is set later") {
  const TempFolder folder;
  writeFlat(folder / "red.png", red);
  writeFlat(folder / "blue.png", blue);
  const std::string scene = folder.write("a.wrl", vrmlBoxWith("red.png"));
  CHECK(rendered(scene).at(0.5, 0.5) == red);
  CHECK(rendered(scene, {"--set", "map.url=blue.png"}).at(0.5, 0.5) == blue);
  for (const std::string includer : {"File { name", "VRMLInline { url"})
    CHECK(rendered(folder.write("b.iv", ivHeader + includer + " \"a.wrl\" }")).at(0.5, 0.5) == red);
}

TEST_CASE("a damaged VRML texture gets a warning, and leaves the shape") {
  const TempFolder folder;
  folder.write("cut.png", "\x89PNG\r\n\x1a\n");
  const Outcome outcome = ivcuda({"render", folder.write("a.wrl", vrmlBoxWith("cut.png")), "-o", folder / "out.png"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, mentions("warning") && mentions("truncated"));
  CHECK(readPicture(folder / "out.png").at(0.5, 0.5) == white);
}

TEST_CASE("white is white in a grey PNG of any depth") {
  const TempFolder folder;
  writeWhitePng(folder / "a.png", GENERATE(1, 2, 4, 8, 16));
  CHECK(rendered(folder.write("a.iv", cubeWith("a.png"))).at(0.5, 0.5) == white);
}

TEST_CASE("a texture that has moved with the scene is found, with a notice") {
  const std::string name = GENERATE("maps\\a.png", "C:\\work\\maps\\A.PNG", "/home/nobody/maps/a.png");
  std::string text = GENERATE(true, false) ? cubeWith(name) : vrmlBoxWith(name);
  if (GENERATE(true, false)) {
    const bool isVrml = text.starts_with("#VRML");
    text.insert(text.find(isVrml ? "ImageTexture" : "Texture2"), isVrml ? "VRML" : "So");
  }
  const TempFolder folder;
  std::filesystem::create_directory(folder / "maps");
  writeFlat(folder / "maps/a.png", blue);
  const Outcome outcome = ivcuda({"render", folder.write("a.iv", text), "-o", folder / "out.png"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, mentions("maps/a.png\" is read"));
  CHECK(readPicture(folder / "out.png").at(0.5, 0.5) == blue);
}

TEST_CASE("it is the file that the notice names, from any folder and through a link") {
  const TempFolder folder;
  for (const char* place : {"model/maps", "other/maps", "links"}) std::filesystem::create_directories(folder / place);
  writeFlat(folder / "model/maps/a.png", blue);
  writeFlat(folder / "other/maps/a.png", red);
  std::filesystem::create_symlink(folder.write("model/a.iv", cubeWith("C:\\maps\\a.png")), folder / "links/a.iv");
  const std::string scene = folder / GENERATE("model/a.iv", "links/a.iv");
  Command command = ivcudaOnDevice({"render", scene, "-o", folder / "out.png"});
  command.insert(command.begin(), {"env", "-C", folder / GENERATE("other", "links")});
  CHECK(Process(command).wait().status == 0);
  CHECK(readPicture(folder / "out.png").at(0.5, 0.5) == blue);
}
