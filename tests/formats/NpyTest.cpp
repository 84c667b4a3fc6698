#include <inventor_cuda/SoCudaFile.h>

#include "tests/support/Arrays.h"
#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"
#include "tests/support/TempFolder.h"

using namespace test;
using namespace std::string_literals;

namespace {

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                const char* fortran = "False") {
  const std::string header = "{'descr': " + type + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

}  // namespace

TEST_CASE("npy files give the array that NumPy would") {
  using enum ElementType;
  const auto [contents, layout, expected] = GENERATE(table<std::string, Layout, Values>({
      {npy("'|u1'", "(2, 5)", "\0\1\2\3\4\5\6\7\10\11"s), {UINT8, {5, 2, 1}}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}},
      {npy("'|u1'", "(2, 5)", "\0\5\1\6\2\7\3\10\4\11"s, "True"), {UINT8, {5, 2, 1}}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}},
      {npy("'|u1'", "(2, 2, 2)", "\0\4\2\6\1\5\3\7"s, "True"), {UINT8, {2, 2, 1}, 2}, {0, 1, 2, 3, 4, 5, 6, 7}},
      {npy("'>i2'", "(2,)", "\1\2\xff\xfe"), {INT16, {2, 1, 1}}, {258, -2}},
      {npy("'>c8'", "()", "\x3f\x80\0\0\xc0\0\0\0"s), {COMPLEX_FLOAT, {1, 1, 1}}, {{1, -2}}},
      {npy("'|b1'", "(2L,)", "\1\0"s), {UINT8, {2, 1, 1}}, {1, 0}},
      {npy("'<f2'", "(3,)", "\0\x3c\0\xc1\1\0"s), {FLOAT, {3, 1, 1}}, {1, -2.5, 0x1p-24}},
      {npy("'<i8'", "(1,)", "\xfe\xff\xff\xff\xff\xff\xff\xff"), {DOUBLE, {1, 1, 1}}, {-2}},
      {npy("'<f4'", "(0, 3)", ""), {FLOAT, {0, 1, 1}, 3}, {}},
  }));
  CAPTURE(contents);
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("any name.bin", contents));
  CHECK(layoutOf(*file) == layout);
  CHECK(valuesOf(*file) == expected);
}

TEST_CASE("a 64-bit integer that a double rounds gets a notice") {
  const TempFolder folder;
  Messages messages;
  CHECK(fileNode(folder.write("a.npy", npy("'<u8'", "(1,)", "\1\0\0\0\0\0\x20\0"s)))->getOutput());
  CHECK_THAT(messages.takeOne(), mentions("9007199254740993"));
}

TEST_CASE("a broken npy file gives its name and the cause") {
  const auto [contents, cause] = GENERATE(table<std::string, std::string>({
      {"", "empty"},
      {"\x93NUMPY\1", "truncated"},
      {npy("'<f4'", "(5,)", "1234"), "20 more bytes are needed and 4 are left"},
      {npy("'<f4'", "(100000, 100000, 100000)", ""), "truncated"},
      {npy("'<f4'", "(9999999999, 9999999999, 9999999999)", ""), "overflow"},
      {npy("'<f4'", "(-1,)", ""), "not a size"},
      {npy("'|O'", "(5,)", ""), "pickled"},
      {npy("'<U3'", "(1,)", "abcdabcdabcd"), "'U3'"},
      {npy("[('a', '<f4')]", "(1,)", "1234"), "structured"},
  }));
  const TempFolder folder;
  Messages messages;
  CHECK_FALSE(fileNode(folder.write("broken.npy", contents))->getOutput());
  CHECK_THAT(messages.takeOne(), mentions("broken.npy") && mentions(cause));
}

TEST_CASE("every type is saved as npy and read again") {
  const Layout layout{GENERATE(from_range(allTypes())), {7, 6, GENERATE(1, 5)}, GENERATE(1, 3)};
  const Values values = randomValues(layout);
  const TempFolder folder;
  REQUIRE(bufferOf(layout, values)->save(folder / "a.NPY"));
  const Ref<SoCudaFile> file = fileNode(folder / "a.NPY");
  CHECK(layoutOf(*file) == layout);
  CHECK(valuesOf(*file) == values);
  CHECK((readFile(folder / "a.NPY").size() - layout.byteCount()) % 64 == 0);
}

TEST_CASE("a saved npy file has NumPy's shape") {
  const TempFolder folder;
  REQUIRE(TestScene("DEF a SoCudaNoise { dimensions 7 6 1  components 3 }").get("a").save(folder / "a.npy"));
  CHECK_THAT(readFile(folder / "a.npy"), mentions("{'descr': '<f4', 'fortran_order': False, 'shape': (6, 7, 3, ), }"));
}

TEST_CASE("a file is read once, and again after touch()") {
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a.npy", npy("'|u1'", "(1,)", "\1")));
  CHECK(valuesOf(*file) == Values{1});
  folder.write("a.npy", npy("'|u1'", "(1,)", "\2"));
  CHECK(valuesOf(*file) == Values{1});
  file->touch();
  CHECK(valuesOf(*file) == Values{2});
}

TEST_CASE("a field says whether a short last axis is the components") {
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a.npy", npy("'|u1'", "(2, 3)", "abcdef")));
  CHECK(layoutOf(*file) == Layout{ElementType::UINT8, {2, 1, 1}, 3});
  file->components = 1;
  CHECK(layoutOf(*file) == Layout{ElementType::UINT8, {3, 2, 1}, 1});
  file->components = 2;
  CHECK_THAT(failureOf(*file), mentions("components: ") && mentions("a.npy"));
}

TEST_CASE("frame picks from the axes before z, in either order and through gzip") {
  const bool isFortran = GENERATE(false, true);
  const std::string contents = isFortran ? npy("'|u1'", "(3, 1, 1, 5)", "afkbglchmdinejo", "True")
                                         : npy("'|u1'", "(3, 1, 1, 5)", "abcdefghijklmno");
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a", GENERATE(false, true) ? gzipped(contents) : contents));
  CHECK_THAT(noticeOf(*file), mentions("first of 3 frames"));
  CHECK(file->getContents().value_or(SoCudaFile::Contents{}).frameCount == 3);
  for (const int frame : {2, 0, 1}) {
    file->frame = frame;
    const double first = 'a' + 5 * frame;
    CHECK(valuesOf(*file) == Values{first, first + 1, first + 2, first + 3, first + 4});
  }
  folder.write("a", gzipped(npy("'|u1'", "(3, 1, 1, 5)", "ABCDEFGHIJKLMNO")));
  file->touch();
  file->frame = 2;
  CHECK(valuesOf(*file) == Values{'K', 'L', 'M', 'N', 'O'});
  file->frame = 3;
  CHECK_THAT(failureOf(*file), mentions("frame: ") && mentions("no frame 3"));
}

TEST_CASE("frames that are kept in memory are dropped when the file changes under them") {
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a", gzipped(npy("'|u1'", "(2, 1, 1, 5)", "abcdefghij"))));
  file->frame = 1;
  CHECK(valuesOf(*file) == Values{'f', 'g', 'h', 'i', 'j'});
  const std::string longer = std::string(500'000, '-') + "FGHIJ";
  folder.write("a", gzipped(npy("'|u1'", "(100001, 1, 1, 5)", longer)));
  file->frame = 100'000;
  CHECK(valuesOf(*file) == Values{'F', 'G', 'H', 'I', 'J'});
}
