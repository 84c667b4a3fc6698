#include "inventor_cuda/formats/images/Png.h"

#include <fmt/format.h>
#include <png.h>

#include <array>
#include <csetjmp>
#include <optional>
#include <string>

#include "interop/Error.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/images/Orientation.h"
#include "inventor_cuda/formats/io/ByteOrder.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/FileInput.h"
#include "inventor_cuda/formats/samples/Notes.h"

namespace inventor_cuda {
namespace {

/// Owns libpng's state, and turns its longjmp into an exception.
class Codec {
 public:
  enum Direction { READ, WRITE };

  explicit Codec(Direction direction)
      : png((direction == READ ? png_create_read_struct : png_create_write_struct)(PNG_LIBPNG_VER_STRING, this, onError,
                                                                                   onWarning)),
        info(png_create_info_struct(png)),
        direction_(direction) {
    if (!info) throw std::bad_alloc();
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }

  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

  ~Codec() {
    if (direction_ == READ) {
      png_destroy_read_struct(&png, &info, nullptr);
    } else {
      png_destroy_write_struct(&png, &info);
    }
  }

  /// `calls` must have no local object with a destructor, since a failure jumps over it.
  template <class Calls>
  void guard(const Calls& calls) {
    if (setjmp(png_jmpbuf(png)) != 0) throw Error(error_);
    calls();
  }

  /// The callback through which libpng reads or writes a `File`.
  template <class File, class Bytes, void (File::*move)(Bytes*, std::size_t)>
  static void transfer(png_structp png, png_bytep bytes, std::size_t count) {
    try {
      (static_cast<File*>(png_get_io_ptr(png))->*move)(bytes, count);
      return;
    } catch (const Error& error) {
      of(png).error_ = error.what();
    }
    png_longjmp(png, 1);
  }

  png_structp png;
  png_infop info;

 private:
  static Codec& of(png_structp png) { return *static_cast<Codec*>(png_get_error_ptr(png)); }

  static void onError(png_structp png, const char* message) {
    of(png).error_ = fmt::format("the PNG data is broken ({})", message);
    png_longjmp(png, 1);
  }

  /// Warnings are about colour profiles and the like, which we do not use.
  static void onWarning(png_structp /*png*/, const char* /*message*/) {}

  Direction direction_;
  std::string error_;
};

void requirePlausibleSize(const Codec& codec, const Input& file) {
  const png_uint_32 height = png_get_image_height(codec.png, codec.info);
  const double bytes = static_cast<double>(png_get_rowbytes(codec.png, codec.info)) * height;
  if (bytes > bestDeflateRatio * static_cast<double>(file.mostLeft())) {
    throw Error(fmt::format("the file is truncated: {} bytes cannot hold an image of {} x {}", file.mostLeft(),
                            png_get_image_width(codec.png, codec.info), height));
  }
}

/// The data of the first chunk before the samples that has this name, and starts with `start`, or nothing.
std::optional<std::string> findChunk(const FileInput& file, std::string_view name, std::string_view start = {}) {
  std::string header(8, '\0');
  for (std::size_t at = 8;
       file.readAt(at, header.data(), header.size()) == header.size() && !header.ends_with("IDAT");) {
    const std::size_t length = HeaderBytes{header, true}.at<std::uint32_t>(0);
    if (header.ends_with(name)) {
      std::string data(std::min<std::size_t>(length, 1 << 16), '\0');
      data.resize(file.readAt(at + header.size(), data.data(), data.size()));
      if (data.starts_with(start)) return data.substr(start.size());
    }
    at += length + 12;
  }
  return std::nullopt;
}

void writeChunk(const Codec& codec, const char* name, const std::string& data) {
  png_write_chunk(codec.png, reinterpret_cast<png_const_bytep>(name), reinterpret_cast<png_const_bytep>(data.data()),
                  data.size());
}

/// A TIFF header, and a directory that has this tag alone.
std::string exifWith(int orientation) {
  std::string exif("MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0", 26);
  exif[exif.find('?')] = static_cast<char>(orientation);
  return exif;
}

}  // namespace

Source openPng(Reading& reading) {
  // The exact file size is needed to check that the image's size is plausible.
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  const auto owner = std::make_shared<Codec>(Codec::READ);
  Codec& codec = *owner;
  png_set_read_fn(codec.png, static_cast<Input*>(file.get()), Codec::transfer<Input, void, &Input::read>);
  codec.guard([&] {
    // This skips all chunks that the samples do not need. libpng would first allocate whatever length one claims.
    png_set_keep_unknown_chunks(codec.png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(codec.png, codec.info);
  });
  requirePlausibleSize(codec, *file);

  int passes = 1;
  codec.guard([&] {
    if (png_get_color_type(codec.png, codec.info) == PNG_COLOR_TYPE_PALETTE) png_set_palette_to_rgb(codec.png);
    png_set_packing(codec.png);
    png_set_swap(codec.png);
    passes = png_set_interlace_handling(codec.png);
    png_read_update_info(codec.png, codec.info);
  });
  const std::int64_t height = png_get_image_height(codec.png, codec.info);
  Layout layout =
      pictureLayout(png_get_bit_depth(codec.png, codec.info) == 16 ? ElementType::UINT16 : ElementType::UINT8,
                    {png_get_image_width(codec.png, codec.info), height, 1}, png_get_channels(codec.png, codec.info),
                    orientationInExif(findChunk(*file, "eXIf").value_or("")));
  applyNotes(findChunk(*file, "tEXt", std::string(notesKey) + '\0').value_or(""), layout.description);
  if (findChunk(*file, "acTL"))
    reading.facts.notices.emplace_back("it is an animation, of which this is the still image");

  return Source::decodedBy(layout, [=] {
    HostArray image(layout);
    auto* const pixels = static_cast<png_bytep>(image.memory.data());
    const std::size_t rowBytes = png_get_rowbytes(owner->png, owner->info);
    owner->guard([&] {
      for (std::int64_t row = 0; row < passes * height; ++row)
        png_read_row(owner->png, pixels + row % height * rowBytes, nullptr);
      png_read_end(owner->png, nullptr);
    });
    file->finish();
    return image;
  });
}

void writePng(OutputFile& file, const ConstArrayView& array) {
  const Layout layout = array.layout.asImage();
  const std::int64_t width = layout.dimensions[0];
  const std::int64_t height = layout.dimensions[1];
  if (layout.type != ElementType::UINT8 && layout.type != ElementType::UINT16) {
    throw Error(fmt::format(
        "PNG holds UINT8 or UINT16, and the array is {}; SoCudaConvert makes those, and TIFF and npy hold every type",
        nameOf(layout.type)));
  }
  if (layout.dimensions[2] != 1 || layout.byteCount() == 0 || std::max(width, height) > PNG_UINT_31_MAX) {
    throw Error(
        fmt::format("PNG holds one image, and the array is {}; TIFF and npy hold volumes", toText(layout.dimensions)));
  }
  constexpr std::array colorTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                  PNG_COLOR_TYPE_RGBA};
  const std::string exif = orientationOf(layout) == 1 ? "" : exifWith(orientationOf(layout));
  // PNG holds no matrix, so the world is left out. Plain values of several components have become colours.
  Description said = layout.description;
  said.world = {};
  const Description native{layout.components > 1 && said.meaning != Meaning::VALUES ? Meaning::COLORS
                                                                                    : Meaning::VALUES};
  const std::string notes = notesOn(said, native).empty() ? "" : std::string(notesKey) + '\0' + notesOn(said, native);

  Codec codec(Codec::WRITE);
  png_set_write_fn(codec.png, &file, Codec::transfer<OutputFile, const void, &OutputFile::write>,
                   [](png_structp /*png*/) {});
  codec.guard([&] {
    png_set_IHDR(codec.png, codec.info, width, height, layout.type == ElementType::UINT16 ? 16 : 8,
                 colorTypes[layout.components - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(codec.png, codec.info);
    if (!exif.empty()) writeChunk(codec, "eXIf", exif);
    if (!notes.empty()) writeChunk(codec, "tEXt", notes);
    png_set_swap(codec.png);
    for (std::int64_t row = 0; row < height; ++row) {
      png_write_row(codec.png, static_cast<png_const_bytep>(array.data) + row * width * layout.sampleBytes());
    }
    png_write_end(codec.png, nullptr);
  });
}

}  // namespace inventor_cuda
