#include "inventor_cuda/formats/dicom/child/Pixels.h"

#include <fmt/format.h>
#include <gdcmBitmap.h>
#include <gdcmSequenceOfFragments.h>

#include <array>
#include <cstdio>
#include <cstring>

#include "algorithms/core/Elements.h"
#include "inventor_cuda/formats/dicom/child/Elements.h"

namespace inventor_cuda::dicom {
namespace {

enum PixelTag : std::uint32_t {
  TRANSFER_SYNTAX = 0x0002'0010,
  SAMPLES_PER_PIXEL = 0x0028'0002,
  PHOTOMETRIC = 0x0028'0004,
  PLANAR = 0x0028'0006,
  FRAMES = 0x0028'0008,
  ROWS = 0x0028'0010,
  COLUMNS = 0x0028'0011,
  BITS_ALLOCATED = 0x0028'0100,
  BITS_STORED = 0x0028'0101,
  HIGH_BIT = 0x0028'0102,
  REPRESENTATION = 0x0028'0103,
  RED_DESCRIPTOR = 0x0028'1101,
  RED_DATA = 0x0028'1201,
  MODALITY_TABLES = 0x0028'3000,
  TABLE_DESCRIPTOR = 0x0028'3002,
  TABLE_DATA = 0x0028'3006,
  FLOAT_DATA = 0x7fe0'0008,
  DOUBLE_DATA = 0x7fe0'0009,
  PIXEL_DATA = 0x7fe0'0010,
};

std::size_t bytesPer(ElementType type) {
  return algorithms::visitType(type, [](auto tag) { return sizeof(typename decltype(tag)::Type); });
}

ElementType typeFor(int bits, bool isReal, bool isSigned) {
  using enum ElementType;
  if (isReal) return bits == 64 ? DOUBLE : FLOAT;
  if (isSigned) return bits == 32 ? INT32 : bits == 16 ? INT16 : INT8;
  return bits == 32 ? UINT32 : bits == 16 ? UINT16 : UINT8;
}

int countIn(const gdcm::DataSet& set, PixelTag tag, double otherwise) {
  return static_cast<int>(std::clamp<double>(numberIn(set, tag, otherwise), 0, INT32_MAX));
}

template <class Number>
void keepBits(std::string& bytes, int bits, int highest) {
  const int unused = 8 * static_cast<int>(sizeof(Number)) - bits;
  const int above = std::clamp(unused + bits - 1 - highest, 0, unused);
  auto* const numbers = reinterpret_cast<Number*>(bytes.data());
  for (std::size_t index = 0; unused > 0 && index < bytes.size() / sizeof(Number); ++index)
    numbers[index] = static_cast<Number>(static_cast<Number>(numbers[index] << above) >> unused);
}

/// The joined fragments of one frame. If there are more fragments than frames, a JPEG start marker begins a frame.
std::string streamOf(const gdcm::SequenceOfFragments& all, std::int64_t frame, std::int64_t frames) {
  const auto count = static_cast<std::int64_t>(all.GetNumberOfFragments());
  std::string joined;
  for (std::int64_t index = 0, found = -1; index < count && found <= frame; ++index) {
    const std::string_view bytes = bytesOf(all.GetFragment(index));
    const bool isStart = bytes.starts_with("\xff\xd8\xff") || bytes.starts_with("\xff\x4f\xff\x51");
    if (index == 0 || count == frames || (frames > 1 && isStart)) ++found;
    if (found == frame) joined += bytes;
  }
  if (joined.empty())
    throw Error(fmt::format("the file is truncated: it has no frame {} of its {}", frame + 1, frames));
  return joined;
}

void requireSoundRuns(bool areSound) {
  if (!areSound) throw Error("its pixels, in RLE, are damaged or truncated");
}

/// Writes one byte of each pixel, `stride` bytes apart.
void unpackSegment(std::string_view runs, char* first, std::size_t stride, std::size_t pixels) {
  for (std::size_t at = 0, pixel = 0; pixel < pixels;) {
    requireSoundRuns(at < runs.size());
    const int code = static_cast<unsigned char>(runs[at++]);
    const std::size_t stored = code < 128 ? code + 1 : code > 128 ? 1 : 0;
    const std::size_t length = code > 128 ? 257 - code : stored;
    requireSoundRuns(at + stored <= runs.size());
    for (std::size_t index = 0; index < length && pixel < pixels; ++index)
      first[pixel++ * stride] = runs[at + (code < 128 ? index : 0)];
    at += stored;
  }
}

/// Decodes RLE, since GDCM scrambles colours of more than 8 bits. Each byte of a pixel has a segment, the highest byte
/// of a sample first.
std::string unpackedRuns(std::string_view stream, std::size_t pixels, std::size_t samples, std::size_t size) {
  const std::vector<double> starts = binaryNumbers<std::uint32_t>(stream.substr(0, 64));
  const std::size_t segments = samples * size;
  requireSoundRuns(starts.size() == 16 && segments < 16 && starts[0] == static_cast<double>(segments) &&
                   pixels <= 64 * stream.size());
  std::string bytes(pixels * segments, '\0');
  for (std::size_t segment = 0; segment < segments; ++segment) {
    const auto start = static_cast<std::size_t>(starts[segment + 1]);
    const auto end = segment + 1 < segments ? static_cast<std::size_t>(starts[segment + 2]) : stream.size();
    requireSoundRuns(start <= end && end <= stream.size());
    unpackSegment(stream.substr(start, end - start), &bytes[segment / size * size + size - 1 - segment % size],
                  segments, pixels);
  }
  return bytes;
}

/// Whether the colours are YCbCr. For lossy JPEG, trust the stream: some programs do not update the DICOM header.
bool holdsLuma(std::string_view jpeg, bool byHeader) {
  bool isLuma = byHeader;
  for (jpeg.remove_prefix(std::min<std::size_t>(jpeg.size(), 2)); jpeg.size() > 19 && jpeg[0] == '\xff';) {
    if (jpeg[1] == '\xe0' && jpeg.substr(4, 4) == "JFIF") isLuma = true;
    if (jpeg[1] == '\xee' && jpeg.substr(4, 5) == "Adobe") isLuma = jpeg[15] != 0;
    if (jpeg[1] == '\xc0' || jpeg[1] == '\xc1')
      return isLuma && lowerCase(std::string{jpeg[10], jpeg[13], jpeg[16]}) != "rgb";
    const std::size_t length = 256 * static_cast<unsigned char>(jpeg[2]) + static_cast<unsigned char>(jpeg[3]);
    jpeg.remove_prefix(std::min(length + 2, jpeg.size()));
  }
  return byHeader;
}

constexpr std::string_view jpegEnd = "\xff\xd9";

/// Whether the bytes that were left after the last pixel are harmless. Otherwise the decoder has lost its step, or has
/// taken zeros for pixels. A flat image may end in zeros of its own, so short padding need not be all of them.
bool isPadding(std::int64_t leftOver, std::string_view jpeg) {
  constexpr std::int64_t readAhead = 8;
  constexpr std::int64_t shortPadding = 64;
  jpeg = jpeg.substr(0, jpeg.rfind(jpegEnd));
  const auto zeros = static_cast<std::int64_t>(jpeg.size() - jpeg.find_last_not_of('\0') - 1);
  return leftOver <= readAhead + zeros && (leftOver <= shortPadding || leftOver >= zeros - readAhead);
}

/// Where data is missing, libjpeg paints grey and only prints a warning, which GDCM does not pass on.
bool decodeWithoutLoss(const gdcm::Bitmap& image, std::string_view stream, char* pixels) {
  // From here on, all that this child process writes to stderr goes into `printed`.
  static std::array<char, 256> printed;
  static std::FILE* const log = stderr = fmemopen(printed.data(), printed.size() - 1, "w");
  if (log == nullptr || std::fseek(log, 0, SEEK_SET) != 0) throw Error("the decoder's warnings cannot be read");
  printed = {};
  const bool isDecoded = image.GetBuffer(pixels);
  std::fflush(log);

  std::string_view warning = printed.data();
  constexpr std::string_view corrupt = "Corrupt JPEG data:";
  const std::size_t start = warning.find(corrupt);
  if (start == std::string_view::npos) return isDecoded;
  warning.remove_prefix(start + corrupt.size());
  const std::optional<int> leftOver = parseExactly<int>(takeWord(warning));
  return isDecoded && leftOver && isPadding(*leftOver, stream);
}

}  // namespace

Pixels::Pixels(const gdcm::File& file)
    : file_(&file),
      photometric_(textIn(file.GetDataSet(), PHOTOMETRIC)),
      width_(countIn(file.GetDataSet(), COLUMNS, 0)),
      height_(countIn(file.GetDataSet(), ROWS, 0)),
      frames_(std::max(countIn(file.GetDataSet(), FRAMES, 1), 1)),
      samples_(countIn(file.GetDataSet(), SAMPLES_PER_PIXEL, 1)),
      allocatedBits_(countIn(file.GetDataSet(), BITS_ALLOCATED, 0)),
      storedBits_(std::clamp(countIn(file.GetDataSet(), BITS_STORED, allocatedBits_), 1, std::max(allocatedBits_, 1))),
      isSigned_(countIn(file.GetDataSet(), REPRESENTATION, 0) == 1),
      isReal_(allocatedBits_ >= 32 && bytesIn(file.GetDataSet(), BITS_STORED).empty()) {
  using enum ElementType;
  const gdcm::DataSet& set = file.GetDataSet();
  if (!file.GetHeader().GetDataSetTransferSyntax().IsValid())
    throw Error(fmt::format("its transfer syntax {} is not known to this version of GDCM",
                            textIn(file.GetHeader(), TRANSFER_SYNTAX)));
  stored_ = type_ = typeFor(allocatedBits_, isReal_, isSigned_);
  if (width_ * height_ == 0) return;
  if (allocatedBits_ != 1 && allocatedBits_ != static_cast<int>(8 * bytesPer(stored_)))
    throw Error(fmt::format("DICOM samples of {} bits are not supported", allocatedBits_));
  const bool isColor = photometric_ == "RGB" || (photometric_.starts_with("YBR") && !photometric_.starts_with("YBR_P"));
  if (samples_ != (isColor ? 3 : 1))
    throw Error(fmt::format("DICOM pixels of {} samples are supported only as grey, RGB or YBR_FULL", samples_));
  if (photometric_ == "PALETTE COLOR") {
    for (std::uint32_t color = 0; color < 3; ++color)
      tables_.push_back(tableIn(set, RED_DESCRIPTOR + color, RED_DATA + color));
  } else if (const gdcm::DataSet table = firstItemIn(set, MODALITY_TABLES); !table.IsEmpty() && samples_ == 1) {
    tables_.push_back(tableIn(table, TABLE_DESCRIPTOR, TABLE_DATA));
  }
  const auto isWide = [](const Table& table) { return std::ranges::max(table.entries) > 255; };
  if (hasTable()) type_ = std::ranges::any_of(tables_, isWide) ? UINT16 : UINT8;
}

Pixels::Table Pixels::tableIn(const gdcm::DataSet& set, std::uint32_t descriptor, std::uint32_t data) const {
  const std::vector<double> shape = binaryNumbers<std::uint16_t>(bytesIn(set, descriptor));
  const std::string_view bytes = bytesIn(set, data);
  if (bytes.size() < 2) throw Error("its lookup table is missing, or is segmented, which is not supported");
  if (shape.size() != 3) throw Error("the DICOM data is damaged (a lookup table has no size)");
  const bool hasBytes = shape[2] <= 8 && static_cast<double>(bytes.size()) <= shape[0] + 1;
  return {isSigned_ && shape[1] > INT16_MAX ? shape[1] - 65536 : shape[1],
          hasBytes ? binaryNumbers<std::uint8_t>(bytes) : binaryNumbers<std::uint16_t>(bytes)};
}

void Pixels::describe(Header& header) const {
  header.frameWidth = header.width = width_;
  header.frameHeight = header.height = height_;
  header.components = hasTable() ? static_cast<int>(tables_.size()) : samples_;
  header.type = type_;
  const bool mayBeNegative = isSigned_ && !hasTable();
  const double count = std::ldexp(1, hasTable() ? static_cast<int>(8 * bytesPer(type_)) : storedBits_);
  header.least = mayBeNegative ? -count / 2 : 0;
  header.most = header.least + count - 1;
  header.isInverted = photometric_ == "MONOCHROME1" ? 1 : 0;
}

std::string Pixels::nativeFrame(std::int64_t frame) const {
  const gdcm::DataSet& set = file_->GetDataSet();
  const std::uint32_t tag = !isReal_ ? PIXEL_DATA : allocatedBits_ == 64 ? DOUBLE_DATA : FLOAT_DATA;
  const std::string_view all = bytesIn(set, tag);
  const std::size_t pixels = width_ * height_;
  const std::size_t size = bytesPer(stored_);
  const bool isHalved = photometric_ == "YBR_FULL_422" && all.size() < frames_ * pixels * 3 * size;
  const std::size_t bits = pixels * (isHalved ? 2 : samples_) * allocatedBits_;
  if (8 * all.size() / bits < static_cast<std::size_t>(frames_))
    throw Error(fmt::format("the file is truncated: its {} bytes of pixels are too few for its size", all.size()));

  std::string bytes(pixels * samples_ * size, '\0');
  const char* const first = all.data() + frame * bits / 8;
  const bool isPlanar = samples_ > 1 && numberIn(set, PLANAR, 0) == 1;
  if (allocatedBits_ == 1) {
    for (std::size_t index = 0, bit = frame * bits; index < bytes.size(); ++index, ++bit)
      bytes[index] = static_cast<char>(all[bit / 8] >> bit % 8 & 1);
  } else if (isHalved || isPlanar) {
    for (std::size_t index = 0; index < 3 * pixels; ++index) {
      const std::size_t pixel = index / 3;
      const std::size_t part = index % 3;
      // In 4:2:2, two pixels share their chroma samples.
      const std::size_t from = isHalved ? pixel / 2 * 4 + (part == 0 ? pixel % 2 : part + 1) : part * pixels + pixel;
      std::memcpy(&bytes[index * size], first + std::min(from * size, bits / 8 - size), size);
    }
  } else {
    std::memcpy(bytes.data(), first, bytes.size());
  }
  // GDCM has swapped 32-bit samples as if they were 16-bit words.
  const bool isBigEndian = file_->GetHeader().GetDataSetTransferSyntax().GetSwapCode() == gdcm::SwapCode::BigEndian;
  for (char* word = bytes.data(); isBigEndian && size == 4 && !isReal_ && word < &bytes.back(); word += 4)
    std::rotate(word, word + 2, word + 4);
  return bytes;
}

std::string Pixels::decompressedFrame(std::int64_t frame, bool& isLuma) const {
  const gdcm::TransferSyntax& syntax = file_->GetHeader().GetDataSetTransferSyntax();
  if (allocatedBits_ == 1) throw Error("compressed DICOM pixels of one bit are not supported");
  gdcm::DataElement data{gdcm::Tag(PIXEL_DATA)};
  const std::string stream =
      streamOf(*file_->GetDataSet().GetDataElement(data.GetTag()).GetSequenceOfFragments(), frame, frames_);
  // JPEG 2000 undoes its own transforms of colours, and a file that was converted from it may still name them.
  isLuma &= photometric_.starts_with("YBR_FULL");
  if (syntax == gdcm::TransferSyntax::RLELossless)
    return unpackedRuns(stream, width_ * height_, samples_, bytesPer(stored_));
  gdcm::Fragment fragment;
  // Without an end marker, GDCM takes a JPEG that stops early for one whose rest is still to come, and reports success.
  const std::string ended = stream + std::string(jpegEnd);
  fragment.SetByteValue(ended.data(), static_cast<std::uint32_t>(ended.size()));
  const gdcm::SmartPointer<gdcm::SequenceOfFragments> fragments = new gdcm::SequenceOfFragments;
  fragments->AddFragment(fragment);
  data.SetValue(*fragments);
  gdcm::Bitmap image;
  image.SetNumberOfDimensions(2);
  image.SetColumns(width_);
  image.SetRows(height_);
  image.SetPixelFormat(gdcm::PixelFormat(samples_, allocatedBits_, storedBits_, storedBits_ - 1, isSigned_ ? 1 : 0));
  image.SetPhotometricInterpretation(samples_ == 1 ? gdcm::PhotometricInterpretation::MONOCHROME2
                                                   : gdcm::PhotometricInterpretation::GetPIType(photometric_.c_str()));
  image.SetTransferSyntax(syntax);
  image.SetDataElement(data);
  const std::size_t wanted = width_ * height_ * samples_ * bytesPer(stored_);
  std::string bytes(wanted, '\0');
  // GDCM changes the image's format to what the stream says, which shows as another buffer length.
  if (!decodeWithoutLoss(image, stream, bytes.data()) || image.GetBufferLength() != wanted)
    throw Error(fmt::format("its pixels, in {}, are damaged or cannot be decoded", syntax.GetString()));
  isLuma = samples_ == 3 && holdsLuma(stream, isLuma);
  return bytes;
}

std::string Pixels::decode(std::int64_t frame) const {
  const gdcm::DataSet& set = file_->GetDataSet();
  const bool isCompressed =
      set.FindDataElement(gdcm::Tag(PIXEL_DATA)) && set.GetDataElement(gdcm::Tag(PIXEL_DATA)).GetSequenceOfFragments();
  bool isLuma = photometric_.starts_with("YBR");
  std::string bytes = isCompressed ? decompressedFrame(frame, isLuma) : nativeFrame(frame);
  // Old files have overlays in the unused bits, but in JPEG 2000 those bits are a part of the sample.
  const bool hasAllBits =
      !isSigned_ && textIn(file_->GetHeader(), TRANSFER_SYNTAX).starts_with("1.2.840.10008.1.2.4.9");
  algorithms::visitRealType(stored_, [&](auto tag) {
    using Number = typename decltype(tag)::Type;
    if constexpr (std::is_integral_v<Number>)
      keepBits<Number>(bytes, hasAllBits ? allocatedBits_ : storedBits_, isCompressed ? 0 : countIn(set, HIGH_BIT, 0));
  });
  if (!isLuma && !hasTable()) return bytes;

  const algorithms::ElementReader reader({bytes.data(), {stored_}});
  const std::int64_t parts = isLuma ? 3 : std::ssize(tables_);
  const double grey = std::ldexp(1, storedBits_ - 1);
  std::string result(width_ * height_ * parts * bytesPer(type_), '\0');
  for (std::int64_t index = 0; index < width_ * height_ * parts; ++index) {
    const std::int64_t part = index % parts;
    auto value = reader.as<double>(isLuma ? index - part : index / parts);
    if (isLuma) {
      value += std::array{0.0, -0.344136, 1.772}[part] * (reader.as<double>(index - part + 1) - grey) +
               std::array{1.402, -0.714136, 0.0}[part] * (reader.as<double>(index - part + 2) - grey);
    } else {
      const auto& [first, entries] = tables_[part];
      value =
          entries[static_cast<std::size_t>(std::clamp(value - first, 0.0, static_cast<double>(entries.size() - 1)))];
    }
    algorithms::storeAs(type_, result.data(), index, value);
  }
  return result;
}

}  // namespace inventor_cuda::dicom
