#pragma once

#include <Sonames.h>
#include <tiffio.h>

#include <algorithm>
#include <cstdarg>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "interop/LateLibrary.h"
#include "inventor_cuda/formats/io/FileInput.h"

namespace inventor_cuda {

inline constexpr LateLibrary libtiff{sonames::tiff, "TIFF files"};

/// libtiff on a file that other threads may read too. Its errors become exceptions, and it prints nothing.
class TiffFile {
 public:
  explicit TiffFile(const FileInput& file);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile();

  TIFF* get() const { return tiff_; }

  /// Returns false if this is the last one.
  bool goToNextPage();
  void goToPage(std::uint64_t offset);

  /// Fills `bytes` from a strip or a tile. A tile that overhangs the page may be stored without that part.
  void decode(std::uint32_t block, std::span<char> bytes, bool overhangs);

  /// A tag of the current page that has one value. `Value` must be libtiff's type for it.
  template <class Value>
  Value tag(std::uint32_t number, Value otherwise) const {
    LATE(libtiff, TIFFGetField)(tiff_, number, &otherwise);
    return otherwise;
  }

  /// The values of a tag that libtiff does not know, if they are of this type.
  template <class Value>
  std::span<const Value> foreignTag(std::uint32_t number, TIFFDataType type) const {
    const auto [values, count] = findForeignTag(number, type);
    return {static_cast<const Value*>(values), count};
  }

  /// Up to its NUL.
  std::string foreignText(std::uint32_t number) const {
    const std::span<const char> letters = foreignTag<char>(number, TIFF_ASCII);
    return {letters.begin(), std::ranges::find(letters, '\0')};
  }

 private:
  std::pair<const void*, std::size_t> findForeignTag(std::uint32_t number, TIFFDataType type) const;
  [[noreturn]] void fail() const;

  static tmsize_t read(thandle_t self, void* destination, tmsize_t bytes);
  static toff_t seek(thandle_t self, toff_t offset, int origin);
  static int onError(TIFF* tiff, void* self, const char* module, const char* format, va_list arguments);
  static int onWarning(TIFF* tiff, void* self, const char* module, const char* format, va_list arguments);

  const FileInput* file_;
  std::size_t position_ = 0;
  bool hasPassedEnd_ = false;
  bool isDecoding_ = false;
  bool overhangs_ = false;
  std::string error_;
  TIFF* tiff_ = nullptr;
};

}  // namespace inventor_cuda
