#include <tiffio.h>

#include <map>

#include "tests/support/CommaLocale.h"
#include "tests/support/DataFiles.h"

using namespace test;

namespace {

/// Grey bytes. The last page's samples may be more than it has room for, as those of ImageJ's large stacks are.
std::string tiffOf(const std::vector<std::pair<int, std::string>>& widthsAndSamples, const char* description = "") {
  const TempFolder folder;
  TIFF* tiff = TIFFOpen((folder / "a").c_str(), "w");
  for (auto [width, samples] : widthsAndSamples) {
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
    TIFFWriteRawStrip(tiff, 0, samples.data(), std::ssize(samples));
    TIFFWriteDirectory(tiff);
  }
  TIFFClose(tiff);
  return readFile(folder / "a");
}

/// Pages of bytes with these tags, which libtiff would not write. All have the same block, of `blockBytes` zeros.
std::string forgedTiff(std::map<std::uint16_t, std::uint32_t> tags, std::uint32_t blockBytes, int pages = 1) {
  const bool isTiled = tags.contains(TIFFTAG_TILEWIDTH);
  tags.emplace(TIFFTAG_BITSPERSAMPLE, 8);
  tags.emplace(isTiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS, 8);
  tags.emplace(isTiled ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS, blockBytes);
  std::string file = std::string("II*\0", 4) + stored({8 + blockBytes}) + std::string(blockBytes, '\0');
  while (pages-- > 0) {
    file += stored({static_cast<std::uint16_t>(tags.size())});
    for (const auto& [tag, value] : tags) file += stored<std::uint16_t>({tag, TIFF_LONG}) + stored({1U, value});
    file += stored({static_cast<std::uint32_t>(pages > 0 ? file.size() + 4 : 0)});
  }
  return file;
}

}  // namespace

TEST_CASE("an ImageJ stack with one directory gives all its slices") {
  const CommaLocale locale;
  const TempFolder folder;
  const std::string contents = tiffOf({{2, "abcdef"}}, "ImageJ=1.54f\nimages=3\nslices=3\nunit=um\nspacing=2.5\n");
  const Ref<SoCudaFile> file = fileNode(folder.write("a", GENERATE(false, true) ? gzipped(contents) : contents));
  CHECK(layoutOf(*file).dimensions == Dimensions{2, 1, 3});
  CHECK(layoutOf(*file).matrix[2][2] == 2.5);
  CHECK(valuesOf(*file) == Values{'a', 'b', 'c', 'd', 'e', 'f'});
}

TEST_CASE("a stack's spacing is in the unit of x") {
  const char* description = GENERATE("ImageJ=1\nimages=2\nunit=\\u00B5m\nzunit=nm\nspacing=500\n",
                                     "<OME xmlns='openmicroscopy.org'><Image><Pixels DimensionOrder='XYZCT' SizeZ='2' "
                                     "PhysicalSizeX='1' PhysicalSizeZ='500' PhysicalSizeZUnit='nm'/></Image></OME>");
  const TempFolder folder;
  CHECK(layoutOf(*fileNode(folder.write("a", tiffOf({{2, "ab"}, {2, "cd"}}, description)))).matrix[2][2] ==
        Approx(0.5));
}

TEST_CASE("components 1 makes a stack's channels slices") {
  const TempFolder folder;
  const Ref<SoCudaFile> file =
      fileNode(folder.write("a", tiffOf({{2, "ab"}, {2, "cd"}}, "ImageJ=1\nimages=2\nchannels=2\n")));
  CHECK(valuesOf(*file) == Values{'a', 'c', 'b', 'd'});
  file->components = 1;
  CHECK(layoutOf(*file).dimensions == Dimensions{2, 1, 2});
}

TEST_CASE("what ImageJ's description adds and we leave out gets a notice") {
  const auto [line, notice] =
      GENERATE(table<std::string, std::string>({{"cf=99", "calibration"},
                                                {"unit=um\nzunit=ell", "not known"},
                                                {"unit=nm\nzunit=m\nspacing=1e308", "too large or too small"}}));
  const TempFolder folder;
  CHECK_THAT(noticeOf(*fileNode(folder.write("a", tiffOf({{2, "ab"}}, ("ImageJ=1\n" + line).c_str())))),
             mentions(notice));
}

TEST_CASE("a TIFF stack with fewer pages than its description promises says so") {
  const TempFolder folder;
  const Ref<SoCudaFile> file = fileNode(folder.write("a", tiffOf({{2, "ab"}, {2, "cd"}}, "ImageJ=1.54f\nimages=3\n")));
  CHECK_THAT(noticeOf(*file), mentions("promises 3 pages, and this file gives 2"));
}

TEST_CASE("a broken TIFF file gives its name and the cause") {
  const std::string stack = tiffOf({{2, "ab"}, {2, "cd"}, {2, "ef"}});
  const auto [contents, cause] = GENERATE_COPY(table<std::string, std::string>({
      {tiffOf({{2, "ab"}, {3, "cde"}}), "pages differ in size"},
      {stack.substr(0, stack.size() * 2 / 3), "truncated"},
      {stack.substr(0, stack.size() - 3), "truncated"},
      {stack.substr(0, 6), "truncated"},
      {tiffOf({{2'000'000'000, "ab"}}), "truncated"},
      {tiffOf({{2, "abcd"}}, "ImageJ=1\nimages=3000000000\n"), "truncated"},
      {tiffOf({{2, "abcdef"}}, "ImageJ=1\nslices=9999999999\nframes=9999999999\n"), "overflow"},
  }));
  const TempFolder folder;
  CHECK_THAT(failureOf(*fileNode(folder.write("broken.tif", contents))), mentions("broken.tif") && mentions(cause));
}

TEST_CASE("a small TIFF file that promises much is refused before anything is decoded") {
  enum Tag { WIDTH = TIFFTAG_IMAGEWIDTH, HEIGHT = TIFFTAG_IMAGELENGTH, CODEC = TIFFTAG_COMPRESSION };
  const auto [contents, cause] = GENERATE(table<std::string, std::string>({
      {forgedTiff(
           {{WIDTH, 4}, {HEIGHT, 3}, {CODEC, COMPRESSION_LZW}, {TIFFTAG_TILEWIDTH, 16384}, {TIFFTAG_TILELENGTH, 16384}},
           70'000),
       "tiles of 16384 x 16384 are implausibly large"},
      {forgedTiff({{WIDTH, 32768}, {HEIGHT, 32768}, {CODEC, COMPRESSION_ZSTD}}, 1100),
       "do not hold a page of 32768 x 32768"},
      {forgedTiff({{WIDTH, 8000}, {HEIGHT, 4000}, {CODEC, COMPRESSION_LZW}}, 8000, 400),
       "cannot hold its pages of 8000 x 4000"},
      {forgedTiff({{WIDTH, 1}, {HEIGHT, 9000}, {TIFFTAG_ROWSPERSTRIP, 1}}, 9000, 300),
       "cannot hold its pages of 1 x 9000"},
  }));
  const TempFolder folder;
  CHECK_THAT(failureOf(*fileNode(folder.write("a.tif", contents))), mentions(cause));
}
