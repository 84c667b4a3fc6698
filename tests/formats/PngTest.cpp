#include <inventor_cuda/SoCudaFile.h>
#include <png.h>
#include <zlib.h>

#include "tests/support/Arrays.h"
#include "tests/support/DataFiles.h"
#include "tests/support/Messages.h"
#include "tests/support/TempFolder.h"

using namespace test;
using namespace std::string_literals;

namespace {

/// After the signature and the IHDR chunk.
constexpr std::size_t headerEnd = 33;

/// Two rows of two pixels, with a gamma that a reader of data must not apply.
std::string pngOf(int colorType, int depth, std::string rows, int interlace = PNG_INTERLACE_NONE) {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep bytes, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(reinterpret_cast<const char*>(bytes), count);
  };
  png_set_write_fn(png, &file, append, [](png_structp /*writer*/) {});
  png_set_IHDR(png, info, 2, 2, depth, colorType, interlace, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_gAMA(png, info, 0.3);
  const std::array<png_color, 2> palette{{{1, 2, 3}, {4, 5, 6}}};
  if (colorType == PNG_COLOR_TYPE_PALETTE) png_set_PLTE(png, info, palette.data(), palette.size());
  auto* const first = reinterpret_cast<png_bytep>(rows.data());
  std::array<png_bytep, 2> pointers{first, first + rows.size() / 2};
  png_set_rows(png, info, pointers.data());
  png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  png_destroy_write_struct(&png, &info);
  return file;
}

}  // namespace

TEST_CASE("every sample of a PNG file is exact, and the top row is the highest in the world") {
  using enum ElementType;
  const auto [contents, type, expected] = GENERATE(table<std::string, ElementType, Values>({
      {pngOf(PNG_COLOR_TYPE_GRAY, 8, "\1\2\x80\xff"), UINT8, {1, 2, 128, 255}},
      {pngOf(PNG_COLOR_TYPE_GRAY, 16, "\0\1\1\0\x12\x34\xff\xfe"s), UINT16, {1, 256, 0x1234, 65534}},
      {pngOf(PNG_COLOR_TYPE_GRAY, 16, "\0\1\1\0\x12\x34\xff\xfe"s, PNG_INTERLACE_ADAM7),
       UINT16,
       {1, 256, 0x1234, 65534}},
      {pngOf(PNG_COLOR_TYPE_GRAY_ALPHA, 8, "\1\2\3\4\5\6\7\10"), UINT8, {1, 2, 3, 4, 5, 6, 7, 8}},
      {pngOf(PNG_COLOR_TYPE_PALETTE, 1, "\x40\x80"), UINT8, {1, 2, 3, 4, 5, 6, 4, 5, 6, 1, 2, 3}},
  }));
  const TempFolder folder;
  const TestScene scene("DEF file SoCudaFile { filename \"" + folder.write("a.png", contents) + "\" }");
  const Layout layout = layoutOf(scene.get("file"));
  CHECK(layout.type == type);
  CHECK(layout.dimensions == Dimensions{2, 2, 1});
  CHECK(layout.matrix[1] == std::array<double, 4>{0, -1, 0, 1});
  CHECK(valuesOf(scene.get("file")) == expected);
}

TEST_CASE("a PNG file that is cut short or damaged gives its name and the cause") {
  const std::string whole = readFile("data/chart.png");
  const std::string contents = GENERATE_COPY(whole.substr(0, 6), whole.substr(0, 30), whole.substr(0, 5000),
                                             whole.substr(0, 5000) + "damage" + whole.substr(5006));
  const TempFolder folder;
  const TestScene scene("DEF file SoCudaFile { filename \"" + folder.write("broken.png", contents) + "\" }");
  Messages messages;
  CHECK_FALSE(scene.get("file").getOutput());
  CHECK_THAT(messages.takeOne(),
             mentions("broken.png") && mentions(contents.size() < whole.size() ? "truncated" : "is broken"));
}

TEST_CASE("a PNG chunk's length alone takes no memory") {
  const std::string chunk = stored({1 << 30}, true) + GENERATE("tEXt", "zTXt", "iTXt", "sPLT", "pCAL", "sCAL");
  const TempFolder folder;
  const Ref<SoCudaFile> file =
      fileNode(folder.write("a", pngOf(PNG_COLOR_TYPE_GRAY, 8, "abcd").insert(headerEnd, chunk)));
  // It is skipped in small pieces.
  CHECK_THAT(failureOf(*file), mentions("truncated: 1024 more bytes are needed"));
}

TEST_CASE("gzip does not let a PNG file promise more") {
  HeaderDraft png{pngOf(PNG_COLOR_TYPE_PALETTE, 1, "ab"), true};
  png.put(16, {100'000'000});
  png.put(headerEnd - 4, {static_cast<std::uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(&png.bytes[12]), 17))});
  const TempFolder folder;
  CHECK_THAT(failureOf(*fileNode(folder.write("a", gzipped(png.bytes)))),
             mentions("cannot hold an image of 100000000 x 2"));
}

TEST_CASE("images are saved as PNG and read again") {
  const Layout layout{GENERATE(ElementType::UINT8, ElementType::UINT16), {7, 5, 1}, GENERATE(1, 2, 3, 4)};
  const Values values = randomValues(layout);
  const TempFolder folder;
  REQUIRE(bufferOf(layout, values)->save(folder / "a.png"));
  CHECK(valuesOf(TestScene("DEF file SoCudaFile { filename \"" + folder / "a.png" + "\" }").get("file")) == values);
}

TEST_CASE("a save that fails leaves the old file whole, and nothing beside it") {
  const TempFolder folder;
  Messages messages;
  CHECK_FALSE(TestScene("DEF noise SoCudaNoise { }").get("noise").save(folder.write("old.png", "precious")));
  CHECK_THAT(messages.takeOne(), mentions("old.png") && mentions("the array is FLOAT"));
  CHECK(readFile(folder / "old.png") == "precious");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}
