#include "tests/support/CommaLocale.h"
#include "tests/support/DataFiles.h"

using namespace test;
using namespace std::string_literals;

namespace {

const std::string shorts = "NRRD0004\n# a comment: with a colon\nnote:=a: b\ntype: short\ndimension: 2\nsizes: 2 2\n";
const std::string little = stored<short>({1, -2, 300, 4});
const std::string big = stored<short>({1, -2, 300, 4}, true);

std::string bytesWith(const std::string& fields, const std::string& data = "abcdefgh") {
  return "NRRD0005\ntype: uchar\nencoding: raw\n" + fields + "\n\n" + data;
}

}  // namespace

TEST_CASE("NRRD gives the same voxels wherever and however they are stored") {
  const CommaLocale locale;
  const auto [fields, data] = GENERATE(table<std::string, std::string>({
      {"encoding: raw\nendian: little\n", little},
      {"Encoding: RAW\nendian: big\n", big},
      {"encoding: raw\nendian: big\nbyte skip: -1\n", "a foreign header" + big},
      {"encoding: raw\nendian: big\nlineskip: 2\nbyteskip: 3\n", "one\ntwo\nxyz" + big},
      {"encoding: gz\nendian: big\nline skip: 1\nbyte skip: 3\n", "one\n" + gzipped("xyz" + big)},
      {"encoding: gzip\nendian: little\nbyte skip: -1\n", gzipped("xyz") + gzipped(little)},
      {"encoding: ascii\n", "1 -2\r\n\r\n300,\t0.4e1"},
      {"encoding: hex\nendian: big\n", "0001 FFfe\n012c0004\n"},
  }));
  CAPTURE(fields);
  const TempFolder folder;
  std::filesystem::create_directory(folder / "the data");
  folder.write("the data/Größe 1.raw", data);
  const std::string contents =
      GENERATE_COPY(shorts + fields + '\n' + data, gzipped(shorts + fields + '\n' + data),
                    shorts + fields + "data file: the data/Größe 1.raw",
                    "\xef\xbb\xbf" + shorts + fields + "datafile: .\\the data\\Größe 1.RAW\r\n");
  const Ref<SoCudaFile> file = fileNode(folder.write("a", contents));
  CHECK(layoutOf(*file) == Layout{ElementType::INT16, {2, 2, 1}});
  CHECK(valuesOf(*file) == Values{1, -2, 300, 4});
}

TEST_CASE("a NRRD header can name a file for each slice") {
  const TempFolder folder;
  folder.write("s08.raw", little.substr(0, 4));
  folder.write("s06.raw", little.substr(4));
  const std::string files = GENERATE("s%02d.raw 8 6 -2", "LIST\ns08.raw\ns06.raw\n");
  const Ref<SoCudaFile> file =
      fileNode(folder.write("a.nhdr", shorts + "encoding: raw\nendian: little\ndata file: " + files));
  CHECK(valuesOf(*file) == Values{1, -2, 300, 4});
}

TEST_CASE("NRRD's oblique, permuted and mirrored axes put a voxel at its point in right-anterior-superior space") {
  const CommaLocale locale;
  const std::string cube = "dimension: 3\nsizes: 2 2 2\n";
  const std::string axes = "space directions: (0, -0.5, 0.25) (2,0,0) (0,1,3)\nspace origin: (10,20,30.5)";
  const auto [fields, rows] = GENERATE_COPY(table<std::string, std::array<double, 12>>({
      {cube + "space: RAS\n" + axes, {0, 2, 0, 10, -0.5, 0, 1, 20, 0.25, 0, 3, 30.5}},
      {cube + "space dimension: 3\n" + axes, {0, 2, 0, 10, -0.5, 0, 1, 20, 0.25, 0, 3, 30.5}},
      {cube + "space: left-posterior-superior\n" + axes, {0, -2, 0, -10, 0.5, 0, -1, -20, 0.25, 0, 3, 30.5}},
      {cube + "space: left-anterior-superior\n" + axes, {0, -2, 0, -10, -0.5, 0, 1, 20, 0.25, 0, 3, 30.5}},
      {cube + "spacings: 0.5 -2 nan", {0.5, 0, 0, 0, 0, -2, 0, 0, 0, 0, 1, 0}},
      {cube + "axis mins: 0 0 1\naxis maxs: 4 4 nan\ncenters: cell node node", {2, 0, 0, 1, 0, 4, 0, 0, 0, 0, 1, 1}},
      {"dimension: 2\nsizes: 4 2\nspace dimension: 2\nspace directions: (0,2) (3,0)",
       {0, 3, 0, 0, 2, 0, 0, 0, 0, 0, -1, 0}},
  }));
  CAPTURE(fields);
  const TempFolder folder;
  checkMatrix(*fileNode(folder.write("a.nrrd", bytesWith(fields))), rows);
}

TEST_CASE("NRRD's kinds tell components and frames from space") {
  const auto [fields, frame, components, expected] = GENERATE(table<std::string, int, int, Values>({
      {"dimension: 2\nsizes: 2 4\nkinds: vector domain", 0, 2, {'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'}},
      {"dimension: 2\nsizes: 4 2\nkinds: domain 2-vector", 0, 2, {'a', 'e', 'b', 'f', 'c', 'g', 'd', 'h'}},
      {"dimension: 2\nsizes: 2 4\nkinds: list domain", 1, 1, {'b', 'd', 'f', 'h'}},
      {"dimension: 2\nsizes: 4 2\nkinds: space time", 1, 1, {'e', 'f', 'g', 'h'}},
      {"dimension: 4\nsizes: 2 2 1 2", 0, 2, {'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'}},
      {"dimension: 4\nsizes: 2 2 1 2\nspace directions: (1,0,0) (0,1,0) (0,0,1) none", 1, 1, {'e', 'f', 'g', 'h'}},
  }));
  CAPTURE(fields);
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a.nrrd", bytesWith(fields)));
  file->frame = frame;
  CHECK(layoutOf(*file).components == components);
  CHECK(valuesOf(*file) == expected);
}

TEST_CASE("a broken NRRD file gives its name and the cause") {
  const std::string raw = shorts + "encoding: raw\nendian: big\n";
  const auto [contents, cause] = GENERATE_COPY(table<std::string, std::string>({
      {raw + '\n' + big.substr(1), "truncated"},
      {raw + "byte skip: -5\n\n" + big, "byte skip is -5"},
      {raw + "line skip: 99999999999\n\n" + big, "truncated"},
      {raw + "data file: gone.raw", "\"gone.raw\": No such file"},
      {raw + "space directions: (1,0,0)\n\n" + big, "has 1 items, and needs 2"},
      {raw + "spacings: 1 " + std::string(5000, '9') + "\n\n" + big, "no valid number"},
      {shorts + "encoding: raw\n\n" + big, "no field \"endian\""},
      {shorts + "encoding: zrl\nendian: big\n\n" + big, "encoding \"zrl\""},
      {shorts + "encoding: text\n\n1 2 3", "3 of its 4 numbers"},
      {shorts + "encoding: text\n\n1 2 3 40000", "\"40000\""},
      {shorts + "encoding: text\n\n1,5 2,5 3,5 4,5", "more than the 4 numbers"},
      {shorts + "encoding: gzip\nendian: big\n\n" + big, "gzip data is broken"},
      {bytesWith("dimension: 3\nsizes: 2000 2000 1000"), "truncated"},
      {gzipped(bytesWith("dimension: 3\nsizes: 2000 2000 1000")), "truncated"},
      {bytesWith("dimension: 3\nsizes: 4294967296 4294967296 2"), "overflow"},
      {bytesWith("dimension: 1\nsizes: -8"), "\"-8\""},
      {"NRRD0001\ntype: block\n", "type \"block\""},
  }));
  const TempFolder folder;
  CHECK_THAT(failureOf(*fileNode(folder.write("broken.nrrd", contents))), mentions("broken.nrrd") && mentions(cause));
}

TEST_CASE("frames that are kept in memory are dropped when only the data file is written again") {
  const TempFolder folder;
  const std::string data = folder.write("a.raw", "abcd");
  const Ref<SoCudaFile> file =
      fileNode(folder.write("a.nhdr", bytesWith("dimension: 2\nsizes: 2 2\nkinds: list domain\ndata file: a.raw", "")));
  file->frame = 0;
  CHECK(valuesOf(*file) == Values{'a', 'c'});
  const auto written = std::filesystem::last_write_time(data);
  std::filesystem::last_write_time(folder.write("a.raw", "ABCD"), written + std::chrono::seconds(1));
  file->frame = 1;
  CHECK(valuesOf(*file) == Values{'B', 'D'});
}

TEST_CASE("a NRRD's origin and space count without directions too") {
  const TempFolder folder;
  const std::string fields = "dimension: 3\nsizes: 2 2 2\nspace: LPS\nspacings: 2 3 4\nspace origin: (10,20,30)";
  checkMatrix(*fileNode(folder.write("a", bytesWith(fields))), {-2, 0, 0, -10, 0, -3, 0, -20, 0, 0, 4, 30});
}

TEST_CASE("a pattern of data files cannot fill the memory with names") {
  const TempFolder folder;
  const std::string fields = "dimension: 1\nsizes: 1000000\ndata file: " + std::string(4000, 'a') + "%d 1 1000000 1";
  CHECK_THAT(failureOf(*fileNode(folder.write("a", bytesWith(fields, "")))), mentions("for 1 to "));
}
