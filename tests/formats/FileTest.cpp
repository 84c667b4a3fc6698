// What all formats share: recognising, raw data, series, progress and saving.
#include <sys/resource.h>

#include <csignal>

#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"

using namespace test;
using namespace std::string_literals;

namespace {

void writeSlice(const std::string& path, unsigned char value, std::int64_t width = 1) {
  const std::vector<unsigned char> row(width, value);
  REQUIRE(SoCuda::writeArray(path, {row.data(), {ElementType::UINT8, {width, 1, 1}}}));
}

const Matrix oblique{{{0, -0.5, 0.25, 10}, {2, 0, 0, -20}, {0, 0.125, 3, 30}, {0, 0, 0, 1}}};

}  // namespace

TEST_CASE("every type keeps its values and its matrix in NRRD, NIfTI and TIFF, under any name") {
  const std::string extension = GENERATE(".nrrd", ".nii", ".NII.GZ", ".tif");
  const Layout layout{GENERATE(from_range(allTypes())), {7, 3, GENERATE(1, 5)}, GENERATE(1, 2, 3), oblique};
  CAPTURE(extension, nameOf(layout.type), layout.components);
  const Values values = randomValues(layout);
  const TempFolder folder;
  REQUIRE(SoCuda::writeArray(folder / "a" + extension, {bytesOf(*bufferOf(layout, values)).data(), layout}));
  std::filesystem::rename(folder / "a" + extension, folder / "misnamed.png");
  const Ref<SoCudaFile> file = fileNode(folder / "misnamed.png");
  CHECK(layoutOf(*file) == layout);
  CHECK(valuesOf(*file) == values);
}

TEST_CASE("no file that is cut short is read") {
  const std::string name = GENERATE("a.npy", "a.nrrd", "a.nii", "a.nii.gz", "a.tif", "a.png", "a.ply");
  const Layout layout{ElementType::UINT8, {3, 2, name == "a.png" ? 1 : 2}, 3};
  const TempFolder folder;
  REQUIRE(bufferOf(layout, randomValues(layout))->save(folder / name));
  const std::string whole = readFile(folder / name);
  // A TIFF file ends with the last page's resolution, which nothing reads.
  for (std::size_t length = 0; length < whole.size() - (name == "a.tif" ? 16 : 0); ++length) {
    CAPTURE(name, length);
    CHECK_THAT(failureOf(*fileNode(folder.write(name, whole.substr(0, length)))), mentions(name));
  }
}

TEST_CASE("a save that runs out of room leaves the old file whole, and nothing beside it") {
  const TempFolder folder;
  const std::string path = folder.write(GENERATE("a.npy", "a.nrrd", "a.nii.gz", "a.tif", "a.ply"), "precious");
  const TestScene scene("DEF noise SoCudaNoise { dimensions 400 400 1  components 3 }");
  REQUIRE(scene.get("noise").getOutput());
  Messages messages;
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{2048, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const bool isSaved = scene.get("noise").save(path);
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);
  CHECK_FALSE(isSaved);
  CHECK_THAT(messages.takeOne(), mentions(path) && mentions("File too large"));
  CHECK(readFile(path) == "precious");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("fields or the name describe raw data") {
  const TempFolder folder;
  const std::string bytes = "\x93NUMPY" + stored<short>({1, -2, 3, 4}, true);
  const Ref<SoCudaFile> file =
      fileNode(GENERATE(0, 1) == 0 ? folder.write("a.npy", bytes) : folder.write("a.gz", gzipped(bytes)));
  REQUIRE(file->set("type INT16  dimensions 2 1 1  components 2  offset 6  bigEndian TRUE"));
  CHECK(valuesOf(*file) == Values{1, -2, 3, 4});
  REQUIRE(file->set("components 1  frame 1"));
  CHECK(valuesOf(*file) == Values{3, 4});
  REQUIRE(file->set("offset 7  frame 0"));
  CHECK_THAT(noticeOf(*file), mentions("last 3 bytes"));
  REQUIRE(file->set("dimensions 2000 2000 2000"));
  CHECK_THAT(failureOf(*file), mentions("need 16000000000 bytes, and it has 7"));
  file->offset = 0.5;
  CHECK_THAT(failureOf(*file), mentions("offset: 0.5"));

  CHECK(layoutOf(*fileNode(folder.write("skull_3x2x1_UINT16.RAW", "123456789012"))) ==
        Layout{ElementType::UINT16, {3, 2, 1}});
  CHECK_THAT(failureOf(*fileNode(folder.write("skull.raw", "123"))), mentions("dimensions: ") && mentions("3 bytes"));
}

TEST_CASE("each field of raw data that is set counts for more than the name") {
  const auto [name, fields, expected] = GENERATE(table<std::string, std::string, Values>({
      {"a_2x1_uint16_be.raw", "frame 0", {0x0102, 0xfffe}},
      {"a_2x1_int16be.raw", "frame 0", {0x0102, -2}},
      {"to_be_checked_2x1_uint16.raw", "frame 0", {0x0201, 0xfeff}},
      {"a_2x1_uint16_be.raw", "bigEndian FALSE", {0x0201, 0xfeff}},
      {"a_2x1_uint16_be.raw", "type INT16", {0x0102, -2}},
      {"a_2x1.dat", "type UINT16", {0x0201, 0xfeff}},
      {"a_uint16_be.raw", "dimensions 1 2 1", {0x0102, 0xfffe}},
  }));
  CAPTURE(name, fields);
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write(name, "\1\2\xff\xfe"));
  REQUIRE(file->set(fields.c_str()));
  CHECK(valuesOf(*file) == expected);
}

TEST_CASE("a field that the file's format has no use for gets a notice") {
  const std::string setting = GENERATE("type FLOAT", "offset 4", "bigEndian TRUE", "decimalMark COMMA", "inlineByte 9");
  const TempFolder folder;
  writeSlice(folder / "a.npy", 7);
  const Ref<SoCudaFile> file = fileNode(folder / "a.npy");
  REQUIRE(file->set(setting.c_str()));
  CHECK_THAT(noticeOf(*file), mentions("field " + setting.substr(0, setting.find(' '))) && mentions("not used"));
  CHECK(valuesOf(*file) == Values{7});
}

TEST_CASE("a folder or a pattern of numbered images is a volume, in the order of the numbers") {
  const TempFolder folder;
  for (const int number : {10, 8, 9}) writeSlice(folder / "scan2 é" + std::to_string(number) + ".png", number);
  folder.write("notes 1.txt", "text");
  folder.write("._scan2 é1.png", "a resource fork");
  const Ref<SoCudaFile> file = fileNode(folder / GENERATE("", "scan2 é%d.png", "SCAN*.PNG"));
  CHECK(layoutOf(*file).dimensions == Dimensions{1, 1, 3});
  CHECK(valuesOf(*file) == Values{8, 9, 10});
}

TEST_CASE("a series is ordered by depths as well as by counts") {
  using Names = std::array<std::string, 3>;
  const Names names = GENERATE(Names{"z1.25", "z1.5", "z1.75"}, Names{"z-2", "z0", "z2"}, Names{"z0.5", "z1", "z1.5"},
                               Names{"slice-1", "slice-2", "slice-3"}, Names{"v1.9", "v1.10", "v1.11"});
  CAPTURE(names);
  const TempFolder folder;
  for (int index = 0; index < 3; ++index) writeSlice(folder / names.at(index) + ".png", index);
  const Ref<SoCudaFile> file = fileNode(folder.path());
  CHECK(valuesOf(*file) == Values{0, 1, 2});
  file->frame = 1;
  CHECK_THAT(failureOf(*file), mentions("frame: "));
}

TEST_CASE("a series says what is missing, unlike or ambiguous") {
  const TempFolder folder;
  for (const char* name : {"a01.tif", "a02.tif", "a04.tif"}) writeSlice(folder / name, 1);
  CHECK_THAT(noticeOf(*fileNode(folder / "a%02d.tif")), mentions("between \"a02.tif\" and \"a04.tif\""));
  writeSlice(folder / "a03.tif", 1, 2);
  CHECK_THAT(failureOf(*fileNode(folder.path())), mentions("\"a03.tif\" is 2 x 1 x 1"));
  folder.write("a03.tif", "II*");
  CHECK_THAT(failureOf(*fileNode(folder.path())), mentions("\"a03.tif\": the file is truncated"));
  for (const char* name : {"b1.png", "b2.png"}) writeSlice(folder / name, 1);
  CHECK_THAT(failureOf(*fileNode(folder.path())), mentions("\"a*.tif\", \"b*.png\""));
  CHECK_THAT(failureOf(*fileNode(folder / "c*.png")), mentions("no file has a name of this pattern"));
}

TEST_CASE("DICOM is known by its mark or its name, and its reader may crash") {
  const TempFolder folder;
  const std::string path = folder.write("IM0001", "II*\0"s + std::string(124, '\0') + "DICM");
  CHECK_THAT(failureOf(*fileNode(GENERATE(0, 1) == 0 ? path : folder.path())),
             mentions("IM0001") && mentions("damaged"));
  CHECK_THAT(failureOf(*fileNode(folder.write("old.DCM", "no preamble"))), mentions("damaged"));
}

TEST_CASE("other formats in text are not taken for tables") {
  const TempFolder folder;
  const std::string contents =
      GENERATE("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
  CHECK_THAT(failureOf(*fileNode(folder.write("mesh", contents))), mentions("none of the known formats"));
}

TEST_CASE("a read reports its progress, and its end even if it fails") {
  const TempFolder folder;
  const Layout layout{ElementType::FLOAT, {500, 500, 1}};
  REQUIRE(bufferOf(layout, randomValues(layout))->save(folder / "a.nii.gz"));
  std::vector<double> fractions;
  SoCudaFile::setProgressHandler(
      [&](const std::string& /*filename*/, double fraction) { fractions.push_back(fraction); });
  CHECK(fileNode(folder / "a.nii.gz")->getOutput());
  const std::vector<double> whole = std::exchange(fractions, {});
  failureOf(*fileNode(folder / "gone"));
  const SoCudaFile::ProgressHandler ours = SoCudaFile::setProgressHandler({});
  ours("a", 0.5);
  REQUIRE(whole.size() > 5);
  CHECK(std::ranges::is_sorted(whole));
  CHECK(std::ranges::count(whole, 1.0) == 1);
  CHECK(fractions == std::vector{1.0, 0.5});
}

TEST_CASE("a scene names its data as Windows wrote it") {
  const TempFolder folder;
  std::filesystem::create_directory(folder / "scans");
  writeSlice(folder / "scans/a.png", 7);
  CHECK(valuesOf(*fileNode(folder / "scans\\A.PNG")) == Values{7});
}

TEST_CASE("no memory is taken for a size that layers of gzip could hold, and do not") {
  const std::string contents = GENERATE(
      "NRRD0004\ntype: uchar\ndimension: 1\nsizes: 50000000\nencoding: raw\n\nabc"s,
      "ply\nformat binary_little_endian\nelement vertex 25000000\nproperty char x\nproperty char y\nend_header\nabc"s);
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a", gzipped(gzipped(contents))));
  const auto allocations = SoCuda::getCounters().allocations;
  CHECK_THAT(failureOf(*file), mentions("truncated: 50000000 more bytes are needed and 3 are left"));
  CHECK(SoCuda::getCounters().allocations == allocations);
}
