#include "inventor_cuda/formats/images/TiffFile.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace inventor_cuda {

TiffFile::TiffFile(const FileInput& file) : file_(&file) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(LATE(libtiff, TIFFOpenOptionsAlloc)(),
                                                                                 LATE(libtiff, TIFFOpenOptionsFree));
  if (!options) throw std::bad_alloc();
  LATE(libtiff, TIFFOpenOptionsSetErrorHandlerExtR)(options.get(), onError, this);
  LATE(libtiff, TIFFOpenOptionsSetWarningHandlerExtR)(options.get(), onWarning, this);
  const auto open = [&](const char* mode) {
    tiff_ = LATE(libtiff, TIFFClientOpenExt)(
        "TIFF", mode, this, read, [](thandle_t /*self*/, void* /*source*/, tmsize_t /*bytes*/) { return tmsize_t{-1}; },
        seek, [](thandle_t /*self*/) { return 0; },
        [](thandle_t self) { return toff_t{static_cast<TiffFile*>(self)->file_->size()}; }, nullptr, nullptr,
        options.get());
    if (!tiff_) fail();
  };
  // "m": no mapping, whose faults would end the process. "c": strips stay as the file has them.
  open("rmc");
  const std::uint64_t stripBytes = LATE(libtiff, TIFFGetStrileByteCount)(tiff_, 0);
  if (stripBytes < 32 << 20 || stripBytes > file.size() ||
      tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE)
    return;
  // "C" splits a large uncompressed strip into small ones, so that a box needs only its own rows.
  LATE(libtiff, TIFFClose)(tiff_);
  seek(this, 0, SEEK_SET);
  open("rmC");
}

TiffFile::~TiffFile() { LATE(libtiff, TIFFClose)(tiff_); }

bool TiffFile::goToNextPage() {
  // libtiff would mistake a directory whose link to the next is cut off for the last one.
  if (hasPassedEnd_) fail();
  if (LATE(libtiff, TIFFLastDirectory)(tiff_) != 0) return false;
  error_.clear();
  if (LATE(libtiff, TIFFReadDirectory)(tiff_) == 0) fail();
  return true;
}

void TiffFile::goToPage(std::uint64_t offset) {
  if (LATE(libtiff, TIFFCurrentDirOffset)(tiff_) != offset && LATE(libtiff, TIFFSetSubDirectory)(tiff_, offset) == 0)
    fail();
  if (tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_JPEG &&
      tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, 0) == PHOTOMETRIC_YCBCR &&
      tag<int>(TIFFTAG_JPEGCOLORMODE, 0) != JPEGCOLORMODE_RGB)
    LATE(libtiff, TIFFSetField)(tiff_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

void TiffFile::decode(std::uint32_t block, std::span<char> bytes, bool overhangs) {
  // Clear the tile first, since the decoder does not write the part that a short JPEG leaves out.
  if (overhangs) std::ranges::fill(bytes, 0);
  overhangs_ = overhangs;
  error_.clear();
  isDecoding_ = true;
  const tmsize_t count = (LATE(libtiff, TIFFIsTiled)(tiff_) != 0
                              ? LATE(libtiff, TIFFReadEncodedTile)
                              : LATE(libtiff, TIFFReadEncodedStrip))(tiff_, block, bytes.data(), std::ssize(bytes));
  isDecoding_ = false;
  if (count != std::ssize(bytes) || !error_.empty()) fail();
}

std::pair<const void*, std::size_t> TiffFile::findForeignTag(std::uint32_t number, TIFFDataType type) const {
  const TIFFField* field = LATE(libtiff, TIFFFindField)(tiff_, number, TIFF_ANY);
  if (!field || LATE(libtiff, TIFFFieldDataType)(field) != type) return {};
  // A host program may have registered the tag with libtiff, with a 16-bit count or none. A 32-bit variable takes
  // either size of count on a little-endian machine.
  std::uint32_t count = 0;
  const void* values = nullptr;
  if (LATE(libtiff, TIFFFieldPassCount)(field) != 0) {
    LATE(libtiff, TIFFGetField)(tiff_, number, &count, &values);
  } else if (type == TIFF_ASCII && LATE(libtiff, TIFFGetField)(tiff_, number, &values) != 0) {
    return {values, std::string_view(static_cast<const char*>(values)).size()};
  }
  return {values, values ? count : 0};
}

void TiffFile::fail() const {
  throw Error(fmt::format("{}{}", hasPassedEnd_ ? "the file is truncated" : "the TIFF data is broken or not supported",
                          error_.empty() ? "" : fmt::format(" ({})", error_)));
}

tmsize_t TiffFile::read(thandle_t self, void* destination, tmsize_t bytes) {
  auto& tiff = *static_cast<TiffFile*>(self);
  try {
    const auto count = static_cast<tmsize_t>(tiff.file_->readAt(tiff.position_, destination, bytes));
    tiff.position_ += count;
    tiff.hasPassedEnd_ |= count < bytes;
    return count;
  } catch (const std::exception& error) {
    tiff.error_ = error.what();
    return -1;
  }
}

toff_t TiffFile::seek(thandle_t self, toff_t offset, int origin) {
  auto& tiff = *static_cast<TiffFile*>(self);
  return tiff.position_ = offset + (origin == SEEK_CUR ? tiff.position_ : origin == SEEK_END ? tiff.file_->size() : 0);
}

int TiffFile::onError(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  if (std::string& error = static_cast<TiffFile*>(self)->error_; error.empty()) error = text.data();
  return 1;
}

int TiffFile::onWarning(TIFF* tiff, void* self, const char* module, const char* format, va_list arguments) {
  // The JPEG and fax decoders only warn where they make samples up. Other warnings are about tags that we do not use.
  const std::string_view source = module ? module : "";
  const auto& file = *static_cast<TiffFile*>(self);
  const bool isShort = !file.overhangs_ && std::string_view(format).starts_with("Improper JPEG strip/tile size");
  const bool losesSamples = file.isDecoding_ && (source == "JPEGLib" || source.starts_with("Fax") || isShort);
  return losesSamples ? onError(tiff, self, module, format, arguments) : 1;
}

}  // namespace inventor_cuda
