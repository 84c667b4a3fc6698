#include "inventor_cuda/formats/images/Jpeg.h"

#include <Sonames.h>

#include <csetjmp>
#include <cstdio>
// clang-format off: these need the headers above, and this order.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <fmt/format.h>

#include "interop/LateLibrary.h"
#include "inventor_cuda/formats/images/Orientation.h"
#include "inventor_cuda/formats/io/FileInput.h"

namespace inventor_cuda {
namespace {

constexpr LateLibrary libjpeg{sonames::jpeg, "JPEG files"};

constexpr int exifMarker = JPEG_APP0 + 1;
constexpr int mostScans = 500;

/// Owns libjpeg's state. By default libjpeg exits on an error, and paints grey where data is missing.
class Decoder {
 public:
  Decoder() {
    jpeg.err = LATE(libjpeg, jpeg_std_error)(&handlers_);
    handlers_.error_exit = onError;
    handlers_.emit_message = onMessage;
    jpeg.client_data = this;
    guard([&] { LATE(libjpeg, jpeg_CreateDecompress)(&jpeg, JPEG_LIB_VERSION, sizeof(jpeg)); });
    monitor_.progress_monitor = onProgress;
    jpeg.progress = &monitor_;
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { LATE(libjpeg, jpeg_destroy_decompress)(&jpeg); }

  /// `calls` must have no local object with a destructor, since a failure jumps over it.
  template <class Calls>
  void guard(const Calls& calls) {
    if (setjmp(escape_) != 0) throw Error(describeFailure());
    calls();
  }

  jpeg_decompress_struct jpeg{};

 private:
  static void onError(j_common_ptr state) { std::longjmp(static_cast<Decoder*>(state->client_data)->escape_, 1); }

  static void onMessage(j_common_ptr state, int level) {
    const int code = state->err->msg_code;
    const bool losesNothing = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                              code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !losesNothing) onError(state);
  }

  /// A scan of a few bytes costs a pass over the whole picture, and libjpeg takes any number of them.
  static void onProgress(j_common_ptr state) {
    if (static_cast<Decoder*>(state->client_data)->hasTooManyScans()) onError(state);
  }

  bool hasTooManyScans() const { return jpeg.input_scan_number > mostScans; }

  std::string describeFailure() {
    if (hasTooManyScans()) return fmt::format("its JPEG data has more than {} scans, which is implausible", mostScans);
    if (handlers_.msg_code == JWRN_JPEG_EOF) return "the file is truncated: its JPEG data ends early";
    std::array<char, JMSG_LENGTH_MAX> text{};
    handlers_.format_message(reinterpret_cast<j_common_ptr>(&jpeg), text.data());
    return fmt::format("the JPEG data is broken or not supported ({})", text.data());
  }

  jpeg_error_mgr handlers_{};
  jpeg_progress_mgr monitor_{};
  std::jmp_buf escape_{};
};

int orientationOf(const jpeg_decompress_struct& jpeg) {
  constexpr std::string_view signature("Exif\0\0", 6);
  for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker; marker = marker->next) {
    const std::string_view bytes(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (bytes.starts_with(signature)) return orientationInExif(bytes.substr(signature.size()));
  }
  return 1;
}

/// Adobe's programs store 255 for no ink.
HostArray fromInks(const HostArray& inks, bool isInverted) {
  HostArray rgb({ElementType::UINT8, inks.layout.dimensions, 3, inks.layout.matrix});
  const auto lightAt = [&](std::int64_t index) {
    const int stored = static_cast<unsigned char>(inks.bytes()[index]);
    return isInverted ? stored : 255 - stored;
  };
  for (std::int64_t index = 0; index < rgb.layout.elementCount(); ++index)
    rgb.bytes()[index] =
        static_cast<char>((lightAt(index / 3 * 4 + index % 3) * lightAt(index / 3 * 4 + 3) + 127) / 255);
  return rgb;
}

HostArray decode(Decoder& decoder, const Layout& layout, std::size_t fileBytes) {
  jpeg_decompress_struct& jpeg = decoder.jpeg;
  // Huffman coding needs at least one bit for each 8 x 8 block. Arithmetic coding needs less only for a blank picture,
  // which looks the same as a truncated one, so it is accepted up to a harmless size.
  const auto pixels = static_cast<std::size_t>(layout.sampleCount());
  if (pixels / 64 / 8 > fileBytes && (!jpeg.arith_code || pixels > std::size_t{1} << 24))
    throw Error(fmt::format("the file is truncated: {} bytes cannot hold an image of {} x {}", fileBytes,
                            jpeg.image_width, jpeg.image_height));

  HostArray image(layout);
  decoder.guard([&] {
    LATE(libjpeg, jpeg_start_decompress)(&jpeg);
    while (jpeg.output_scanline < jpeg.output_height) {
      auto* row =
          reinterpret_cast<JSAMPROW>(image.bytes() + layout.sampleBytes() * jpeg.output_width * jpeg.output_scanline);
      LATE(libjpeg, jpeg_read_scanlines)(&jpeg, &row, 1);
    }
  });
  return jpeg.out_color_space == JCS_CMYK ? fromInks(image, jpeg.saw_Adobe_marker != 0) : std::move(image);
}

}  // namespace

Source openJpeg(Reading& reading) {
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  const std::string_view bytes = file->take(file->size());
  const auto decoder = std::make_shared<Decoder>();
  jpeg_decompress_struct& jpeg = decoder->jpeg;
  decoder->guard([&] {
    LATE(libjpeg, jpeg_mem_src)(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    LATE(libjpeg, jpeg_save_markers)(&jpeg, exifMarker, 0xffff);
    LATE(libjpeg, jpeg_read_header)(&jpeg, TRUE);
  });
  const Layout stored = pictureLayout(ElementType::UINT8, {jpeg.image_width, jpeg.image_height, 1}, jpeg.num_components,
                                      orientationOf(jpeg));
  Layout layout = stored;
  if (jpeg.out_color_space == JCS_CMYK) {
    reading.facts.notices.emplace_back("its CMYK inks were turned into RGB, without a colour profile");
    layout.components = 3;
  }
  return Source::decodedBy(layout, [=] { return decode(*decoder, stored, file->size()); });
}

}  // namespace inventor_cuda
