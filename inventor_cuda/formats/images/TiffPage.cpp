#include "inventor_cuda/formats/images/TiffPage.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "algorithms/core/Portable.h"

namespace inventor_cuda {
namespace {

using algorithms::divideRoundingUp;

StoredType typeOf(int format, int bits) {
  using enum StoredType::Kind;
  const StoredType::Kind kind = format == SAMPLEFORMAT_INT             ? SIGNED
                                : format == SAMPLEFORMAT_IEEEFP        ? REAL
                                : format == SAMPLEFORMAT_COMPLEXIEEEFP ? COMPLEX
                                : format == SAMPLEFORMAT_COMPLEXINT    ? COMPLEX_SIGNED
                                                                       : UNSIGNED;
  const StoredType type{kind, static_cast<std::size_t>(divideRoundingUp(bits, 8))};
  if (!type.widened() || (bits % 8 != 0 && (kind != UNSIGNED || bits > 32)))
    throw Error(fmt::format("TIFF's sample format {} is not supported with {} bits", format, bits));
  return type;
}

/// The highest possible compression ratio. The unnamed schemes can code a uniform block in a few bytes.
double bestRatioOf(int compression) {
  switch (compression) {
    case COMPRESSION_NONE: return 1;
    case COMPRESSION_PACKBITS:
    case COMPRESSION_LZW:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
    case COMPRESSION_JPEG: return 4096;
    case COMPRESSION_LZMA:
    case COMPRESSION_ZSTD: return 1 << 15;
    default: return 1 << 20;
  }
}

/// Samples that fill no whole bytes are packed with the highest bit first.
std::uint32_t bitsAt(const char* row, std::int64_t index, int bits) {
  std::uint32_t value = 0;
  for (std::int64_t bit = index * bits; bit < (index + 1) * bits; ++bit)
    value = value << 1 | (static_cast<unsigned char>(row[bit / 8]) >> (7 - bit % 8) & 1);
  return value;
}

}  // namespace

TiffPage::TiffPage(const TiffFile& tiff, std::size_t fileBytes)
    : offset(LATE(libtiff, TIFFCurrentDirOffset)(tiff.get())),
      width(tiff.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0)),
      height(tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0)),
      samplesPerPixel(tiff.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1)),
      bits(tiff.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)),
      type(typeOf(tiff.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT), bits)),
      isPlanar(samplesPerPixel > 1 && tiff.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE),
      isTiled(LATE(libtiff, TIFFIsTiled)(tiff.get()) != 0),
      blockWidth(isTiled ? tiff.tag<std::uint32_t>(TIFFTAG_TILEWIDTH, 0) : width),
      blockHeight(isTiled ? tiff.tag<std::uint32_t>(TIFFTAG_TILELENGTH, 0)
                          : std::min<std::int64_t>(tiff.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP, UINT32_MAX), height)),
      blockCount(isTiled ? LATE(libtiff, TIFFNumberOfTiles)(tiff.get())
                         : LATE(libtiff, TIFFNumberOfStrips)(tiff.get())) {
  const int compression = tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  isCompressed = compression != COMPRESSION_NONE;
  if (LATE(libtiff, TIFFIsCODECConfigured)(compression) == 0)
    throw Error(fmt::format("the TIFF compression {} is not supported", compression));
  const int photometric = tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  // libjpeg turns YCbCr into RGB only if it sees all three at once.
  if ((photometric == PHOTOMETRIC_YCBCR && (compression != COMPRESSION_JPEG || isPlanar)) ||
      photometric == PHOTOMETRIC_LOGL || photometric == PHOTOMETRIC_LOGLUV)
    throw Error("TIFF's YCbCr (but for interleaved JPEG) and LogLuv colours are not supported; save it as RGB");
  if (tiff.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) != 1)
    throw Error("pages that have a depth are not supported; save a page for each slice");
  if (std::min({width, height, blockWidth, blockHeight}) == 0 || blockCount == 0)
    throw Error("a page or its blocks have a size of 0");
  checkBlocks(tiff, compression, fileBytes);

  std::uint16_t count = 0;
  const std::uint64_t* subdirectories = nullptr;
  if (LATE(libtiff, TIFFGetField)(tiff.get(), TIFFTAG_SUBIFD, &count, &subdirectories) != 0)
    reduced.assign(subdirectories, subdirectories + count);
}

void TiffPage::checkBlocks(const TiffFile& tiff, int compression, std::size_t fileBytes) {
  if (static_cast<double>(blockWidth) * static_cast<double>(blockHeight) * samplesPerPixel * bits > 0x1p62)
    throw Error("the size in its header is too large: the bytes overflow 64 bits");
  // A tile is decoded whole, however little of it lies in the page.
  constexpr std::size_t largestUsualTile = 1 << 27;
  if (blockAt(0).bytes > largestUsualTile &&
      static_cast<double>(blockWidth * blockHeight) > 16 * static_cast<double>(width) * static_cast<double>(height))
    throw Error(
        fmt::format("its tiles of {} x {} are implausibly large for a page of {}", blockWidth, blockHeight, summary()));
  // libtiff fills a list of blocks that is too short with empty ones.
  if (blockCount > fileBytes)
    throw Error(fmt::format("the file is truncated: it does not list the blocks of a page of {}", summary()));
  // Even a sparse file of 256 x 256 tiles of doubles, all left out, stays within this ratio.
  constexpr double bestListingRatio = 0x1p16;
  for (std::uint32_t block = 0; block < blockCount; ++block) {
    const std::uint64_t start = LATE(libtiff, TIFFGetStrileOffset)(tiff.get(), block);
    const std::uint64_t stored = LATE(libtiff, TIFFGetStrileByteCount)(tiff.get(), block);
    const bool isEmpty = start == 0 && stored == 0;
    const double bestRatio = std::max(isEmpty ? 0 : bestRatioOf(compression), bestListingRatio);
    leastFileBytes += std::max(static_cast<double>(blockAt(block).bytes) / bestRatio, 1.0);
    if (isEmpty) {
      ++emptyBlocks;
    } else if (start > fileBytes || (isCompressed ? stored : blockAt(block).bytes) > fileBytes - start ||
               static_cast<double>(blockAt(block).bytes) > static_cast<double>(stored) * bestRatioOf(compression)) {
      throw Error(fmt::format("the file is truncated: its {} bytes do not hold a page of {}", fileBytes, summary()));
    }
  }
}

std::string TiffPage::summary() const {
  constexpr std::array kinds{"unsigned", "signed", "floating", "complex", "complex integer"};
  return fmt::format("{} x {} pixels of {} x {} bits, {}", width, height, samplesPerPixel, bits, kinds.at(type.kind));
}

TiffPage::Block TiffPage::blockAt(std::uint32_t index) const {
  const std::int64_t across = divideRoundingUp(width, blockWidth);
  const std::int64_t down = divideRoundingUp(height, blockHeight);
  const std::int64_t y = index / across % down * blockHeight;
  const auto rowBytes =
      static_cast<std::size_t>(divideRoundingUp<std::int64_t>(blockWidth * (isPlanar ? 1 : samplesPerPixel) * bits, 8));
  return {index % across * blockWidth, y, static_cast<int>(index / across / down), rowBytes,
          rowBytes * (isTiled ? blockHeight : std::min(blockHeight, height - y))};
}

void TiffPage::readBlock(TiffFile& tiff, std::uint32_t block, const Target& target, Buffer& scratch) const {
  const Block place = blockAt(block);
  const int held = isPlanar ? 1 : samplesPerPixel;
  const int first = std::max(target.first, place.plane);
  const int end = std::min(target.first + target.count, place.plane + held);
  const Box& box = target.box;
  if (first >= end || place.x < box.origin[0] || place.x >= box.end(0) || place.y < box.origin[1] ||
      place.y >= box.end(1))
    return;

  tiff.goToPage(offset);
  char* const corner =
      target.memory + ((place.y - box.origin[1]) * box.size[0] + place.x - box.origin[0]) * target.pixelBytes;
  const bool keepsRows = bits % 8 == 0 && end - first == held && target.pixelBytes == held * type.bytes;
  const bool isDirect = keepsRows && !isTiled;
  const std::span decoded(isDirect ? corner : static_cast<char*>(scratch.reserve(*hostContext(), place.bytes)),
                          place.bytes);
  if (LATE(libtiff, TIFFGetStrileByteCount)(tiff.get(), block) == 0) {
    for (std::size_t index = 0; index < decoded.size(); ++index) decoded[index] = target.filler[index % type.bytes];
  } else {
    tiff.decode(block, decoded, isTiled && (place.x + blockWidth > width || place.y + blockHeight > height));
  }
  if (isDirect) return;

  const std::int64_t columns = std::min(blockWidth, width - place.x);
  for (std::int64_t y = 0; y < std::min(blockHeight, height - place.y); ++y) {
    const char* const from = decoded.data() + y * place.rowBytes;
    char* const to = corner + y * box.size[0] * target.pixelBytes;
    if (keepsRows) std::memcpy(to, from, columns * target.pixelBytes);
    for (std::int64_t index = 0; !keepsRows && index < columns * (end - first); ++index) {
      const std::int64_t x = index / (end - first);
      const std::int64_t sample = first + index % (end - first);
      const std::int64_t element = x * held + sample - place.plane;
      const std::uint32_t unpacked = bits % 8 == 0 ? 0 : bitsAt(from, element, bits);
      std::memcpy(to + x * target.pixelBytes + (sample - target.first) * type.bytes,
                  bits % 8 == 0 ? static_cast<const void*>(from + element * type.bytes) : &unpacked, type.bytes);
    }
  }
}

}  // namespace inventor_cuda
