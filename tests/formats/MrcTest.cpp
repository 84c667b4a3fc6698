#include "tests/support/DataFiles.h"

using namespace test;

namespace {

enum Offset {
  MODE = 12,
  NXSTART = 16,
  MX = 28,
  CELLA = 40,
  CELLB = 52,
  MAPC = 64,
  ISPG = 88,
  NSYMBT = 92,
  IMOD = 152,
  ORIGIN = 196,
  MAP = 208
};

/// Of two 16-bit integers, in a cell with the spacings 2, 3 and 4.
HeaderDraft mrc(bool isBigEndian = false) {
  HeaderDraft header{std::string(1024, '\0'), isBigEndian};
  header.put(0, {2, 1, 1, 1}).put(MX, {10, 20, 30}).put<float>(CELLA, {20, 60, 120, 90, 90, 90});
  return header.put(MAPC, {1, 2, 3}).put(MAP, "MAP ");
}

}  // namespace

TEST_CASE("MRC honours the axis order and the extended header, and its spacing is the cell over MX") {
  const bool isBig = GENERATE(false, true);
  const HeaderDraft header = mrc(isBig).put(MAPC, {3, 1, 2}).put(NXSTART, {1, -2, 3}).put(NSYMBT, {5});
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a", header.bytes + "extra" + stored<short>({3, -4}, isBig)));
  CHECK(valuesOf(*file) == Values{3, -4});
  checkMatrix(*file, {0, 2, 0, -4, 0, 0, 3, 9, 4, 0, 0, 4});
}

TEST_CASE("MRC's origin and cell angles go into the matrix") {
  const TempFolder folder;
  const std::string header =
      mrc().put<float>(CELLB, {90, 90, 120}).put<float>(ORIGIN, {7, 8, 9}).put(NXSTART, {5}).bytes;
  checkMatrix(*fileNode(folder.write("a", header + "1234")), {2, -1.5, 0, 7, 0, 2.598076, 0, 8, 0, 0, 4, 9});
}

TEST_CASE("MRC's modes give exact values") {
  const auto [contents, expected] = GENERATE(table<std::string, Values>({
      {mrc().put(MODE, {0}).bytes + "\x01\xff", {1, -1}},
      {mrc().put(MODE, {0}).put(IMOD, {1146047817, 0}).bytes + "\x01\xff", {1, 255}},
      {mrc().put(MODE, {3}).bytes + stored<short>({1, -2, 3, 4}), {{1, -2}, {3, 4}}},
      {mrc().put(MODE, {12}).bytes + stored<unsigned short>({0x3c00, 0xc100}), {1, -2.5}},
      {mrc().put(0, {3, 2, 1, 101}).bytes + "\x21\x03\x54\x06", {1, 2, 3, 4, 5, 6}},
      {mrc().put(MAP, {0}).put(MAPC, {0, 0, 0}).bytes + stored<short>({3, -4}), {3, -4}},
  }));
  const TempFolder folder;
  CHECK(valuesOf(*fileNode(folder.write("a.MRC", contents))) == expected);
}

TEST_CASE("a stack of MRC volumes is a series of frames") {
  const TempFolder folder;
  const std::string header = mrc().put(0, {1, 1, 4}).put(MX, {1, 1, 2}).put(ISPG, {401}).bytes;
  const Ref<SoCudaFile> file = fileNode(folder.write("a", header + stored<short>({1, 2, 3, 4})));
  file->frame = 1;
  CHECK(valuesOf(*file) == Values{3, 4});
}

TEST_CASE("a broken MRC file gives its name and the cause") {
  const auto [contents, cause] = GENERATE(table<std::string, std::string>({
      {mrc().bytes.substr(0, 500), "truncated"},
      {mrc().bytes + "123", "truncated"},
      {mrc().put(NSYMBT, {1 << 30}).bytes + "1234", "truncated"},
      {mrc().put(NSYMBT, {-4}).bytes + "1234", "negative"},
      {mrc().put(0, {0x7f7f7f7f, 0x7f7f7f7f, 0x7f7f7f7f}).bytes, "overflow"},
      {mrc().put(MODE, {7}).bytes + "1234", "mode 7"},
      {mrc().put(MAPC, {1, 1, 3}).bytes + "1234", "axis order"},
  }));
  const TempFolder folder;
  CHECK_THAT(failureOf(*fileNode(folder.write("broken.mrc", contents))), mentions("broken.mrc") && mentions(cause));
}
