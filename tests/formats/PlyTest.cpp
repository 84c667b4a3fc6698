#include <inventor_cuda/SoCudaMeshShape.h>

#include "tests/support/CommaLocale.h"
#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"

using namespace test;
using namespace std::string_literals;

namespace {

std::string headerOf(const std::string& format, const std::string& vertexCount = "4") {
  return "ply\r\nformat " + format +
         " 1.0\r\ncomment end_header is below\r\nelement camera 1\r\nproperty list uchar short lens\r\n"
         "element vertex " +
         vertexCount +
         "\r\nproperty float32 Y\r\nproperty uchar heat\r\nproperty float x\r\nproperty float z\r\n"
         "element face 1\r\nproperty uchar flags\r\nproperty list uchar int vertex_index\r\nend_header\r\n";
}

std::string binarySquare(bool isBig) {
  std::string bytes = headerOf(isBig ? "binary_big_endian" : "binary_little_endian") + "\1ab";
  for (const auto [x, y] : {std::array{0.F, 0.F}, {1.5F, 0.F}, {1.5F, 1.F}, {0.F, 1.F}})
    bytes += stored({y}, isBig) + '\7' + stored({x, -2.F}, isBig);
  return bytes + "\0\4"s + stored({0, 1, 2, 3}, isBig);
}

const std::string textVertices = "2 5 6\n0 7 0 -2\n\n0 7 1,5 -2\n1\t7 1.5 -2 \r\n1 7 0 -2\n";

Values arrayIn(const std::string& path, const char* array) {
  const Ref<SoCudaFile> file = fileNode(path);
  file->array = array;
  return valuesOf(*file);
}

}  // namespace

TEST_CASE("PLY gives its vertices, properties and triangles in every encoding") {
  const CommaLocale locale;
  const TempFolder folder;
  const std::string path =
      folder.write("a", GENERATE(binarySquare(false), gzipped(binarySquare(true)),
                                 "\xef\xbb\xbf" + headerOf("ascii") + textVertices + "0 4 0 1 2 3"));
  CHECK(layoutOf(*fileNode(path)) == Layout{ElementType::FLOAT, {4, 1, 1}, 3});
  CHECK(arrayIn(path, "") == Values{0, 0, -2, 1.5, 0, -2, 1.5, 1, -2, 0, 1, -2});
  CHECK(arrayIn(path, "indices") == Values{0, 1, 2, 0, 2, 3});
  CHECK(arrayIn(path, "x,heat") == Values{0, 7, 1.5, 7, 1.5, 7, 0, 7});
  CHECK(fileNode(path)->getContents().value_or(SoCudaFile::Contents{}).arrayNames ==
        std::vector{"vertices"s, "heat"s, "indices"s});
}

TEST_CASE("PLY's triangle strips keep their winding") {
  const TempFolder folder;
  const std::string path =
      folder.write("a",
                   "ply\nformat ascii 1.0\nelement vertex 4\nproperty int x\nelement tristrips 1\n"
                   "property list int int vertex_indices\nend_header\n0\n0\n0\n0\n8 0 1 2 3 -1 3 2 1\n");
  CHECK(arrayIn(path, "indices") == Values{0, 1, 2, 2, 1, 3, 3, 2, 1});
}

TEST_CASE("a broken PLY file gives its name and the cause") {
  const std::string whole = binarySquare(false);
  const std::string text = headerOf("ascii") + textVertices;
  const auto [contents, array, cause] = GENERATE_COPY(table<std::string, const char*, std::string>({
      {whole.substr(0, 60), "", "no end_header"},
      {whole.substr(0, whole.size() - 1), "", "truncated"},
      {headerOf("ascii", "4000000000") + textVertices, "", "truncated"},
      {headerOf("binary_big_endian", "4000000000000000000"), "", "overflow"},
      {headerOf("ascii", "-4"), "", "no valid count"},
      {"ply\nformat ascii 1.0\nelement face 1\nproperty\u00a0list uchar int vertex_indices\n", "", "line 4"},
      {headerOf("binary_pdp"), "", "\"binary_pdp\""},
      {text + "0 4 0 1 2", "", "truncated"},
      {text + "0 3 0 1 2 3", "", "line 21"},
      {text + "0 3 0 1 x", "indices", "\"x\""},
      {text + "0 3 0 1 4", "indices", "names the vertex 4, and there are 4"},
  }));
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("broken.ply", contents));
  file->array = array;
  CHECK_THAT(failureOf(*file), mentions("broken.ply") && mentions(cause));
}

TEST_CASE("a shape is saved with shared vertices, and without OpenGL") {
  const TestScene scene(R"(DEF shape SoCudaShape { shapeType TRIANGLES
    vertices SoCudaBufferObject { components 2  values [0, 0, 1, 0, 1, 1, 0, 1] }
    colors SoCudaBufferObject { type UINT8  components 3  values [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] }
    indices SoCudaBufferObject { values [0, 1, 2, 0, 2, 3] } })");
  const TempFolder folder;
  REQUIRE(scene.get<SoCudaMeshShape>("shape").save(folder / "a.ply"));
  CHECK(arrayIn(folder / "a.ply", "") == Values{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0});
  CHECK(arrayIn(folder / "a.ply", "indices") == Values{0, 1, 2, 0, 2, 3});
  CHECK(arrayIn(folder / "a.ply", "green") == Values{2, 5, 8, 11});
  Messages messages;
  CHECK_FALSE(scene.get<SoCudaMeshShape>("shape").save(folder / "a.npy"));
  CHECK_THAT(messages.takeOne(), mentions("\"shape\"") && mentions("must end in one of .ply, .stl, .obj"));
}

TEST_CASE("a height field is saved without its holes") {
  const TestScene scene("DEF field SoCudaHeightField { }");
  scene.set("field.input", bufferOf({ElementType::FLOAT, {3, 2, 1}}, {0, 0, std::nan(""), 0, 0, 1}).get());
  const TempFolder folder;
  REQUIRE(scene.get<SoCudaMeshShape>("field").save(folder / "a.ply"));
  CHECK(arrayIn(folder / "a.ply", "x,y") == Values{0, 0, 1, 0, 0, 1, 1, 1, 2, 1});
  const Values corners = arrayIn(folder / "a.ply", "indices");
  CHECK(corners.size() >= 6);
  CHECK(std::ranges::all_of(corners, [](auto corner) { return corner.real() < 5; }));
}
