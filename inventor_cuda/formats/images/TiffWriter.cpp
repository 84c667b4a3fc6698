// libtiff would put a directory between the pages' samples, and ImageJ reads a stack as one run of them.
#include <tiff.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "interop/Text.h"
#include "inventor_cuda/formats/images/Orientation.h"
#include "inventor_cuda/formats/images/Tiff.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/StoredType.h"

namespace inventor_cuda {
namespace {

void append(std::string& bytes, std::uint64_t number, std::size_t size) {
  bytes.append(reinterpret_cast<const char*>(&number), size);
}

class Directory {
 public:
  explicit Directory(bool isBig) : offsetBytes_(isBig ? 8 : 4) {}

  template <class Value>
  void set(int tag, TIFFDataType type, const std::vector<Value>& values) {
    entries_[tag] = {type,
                     values.size() / (type == TIFF_RATIONAL ? 2 : 1),
                     {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)}};
  }
  void setShorts(int tag, int value, std::size_t count = 1) {
    set(tag, TIFF_SHORT, std::vector<std::uint16_t>(count, value));
  }
  void setLong(int tag, std::uint64_t value) {
    if (value <= UINT32_MAX) return set(tag, TIFF_LONG, std::vector<std::uint32_t>(1, value));
    set(tag, TIFF_LONG8, std::vector{value});
  }

  /// With the values that its entries have no room for, after which the next directory starts.
  std::string encode(std::uint64_t start, bool isLast) const {
    std::string table;
    std::string values;
    append(table, entries_.size(), offsetBytes_ == 8 ? 8 : 2);
    const std::uint64_t valuesStart = start + table.size() + entries_.size() * (4 + 2 * offsetBytes_) + offsetBytes_;
    for (const auto& [tag, entry] : entries_) {
      append(table, tag, 2);
      append(table, entry.type, 2);
      append(table, entry.count, offsetBytes_);
      if (entry.bytes.size() <= offsetBytes_) {
        table.append(entry.bytes).append(offsetBytes_ - entry.bytes.size(), '\0');
      } else {
        append(table, valuesStart + values.size(), offsetBytes_);
        values.append(entry.bytes).append(entry.bytes.size() % 2, '\0');
      }
    }
    append(table, isLast ? 0 : valuesStart + values.size(), offsetBytes_);
    return table + values;
  }

 private:
  struct Entry {
    TIFFDataType type;
    std::size_t count;
    std::string bytes;
  };

  std::size_t offsetBytes_;
  std::map<int, Entry> entries_;
};

/// Pixels to a unit of length.
std::vector<std::uint32_t> resolutionOf(double spacing) {
  const double scale = 1e9 / std::max(spacing, 1.0);
  return {static_cast<std::uint32_t>(std::max(std::round(scale), 1.0)),
          static_cast<std::uint32_t>(std::max(std::round(scale * spacing), 1.0))};
}

std::array<double, 3> spacingOf(const Matrix& m) {
  std::array<double, 3> spacing{};
  for (int axis = 0; axis < 3; ++axis) spacing[axis] = std::hypot(m[0][axis], m[1][axis], m[2][axis]);
  return spacing;
}

void describePage(Directory& page, const Layout& layout) {
  constexpr std::array formats{SAMPLEFORMAT_UINT, SAMPLEFORMAT_INT, SAMPLEFORMAT_IEEEFP, SAMPLEFORMAT_COMPLEXIEEEFP};
  const StoredType type = StoredType::of(layout.type);
  const bool isRgb = layout.components >= 3 && !isComplex(layout.type);
  page.setLong(TIFFTAG_IMAGEWIDTH, layout.dimensions[0]);
  page.setLong(TIFFTAG_IMAGELENGTH, layout.dimensions[1]);
  page.setLong(TIFFTAG_ROWSPERSTRIP, layout.dimensions[1]);
  page.setShorts(TIFFTAG_SAMPLESPERPIXEL, layout.components);
  page.setShorts(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * type.bytes), layout.components);
  page.setShorts(TIFFTAG_SAMPLEFORMAT, formats.at(type.kind), layout.components);
  page.setShorts(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  page.setShorts(TIFFTAG_PHOTOMETRIC, isRgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  if (const int extra = layout.components - (isRgb ? 3 : 1); extra > 0)
    page.setShorts(TIFFTAG_EXTRASAMPLES, extra == 1 ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED, extra);
  page.set(TIFFTAG_XRESOLUTION, TIFF_RATIONAL, resolutionOf(spacingOf(layout.matrix)[0]));
  page.set(TIFFTAG_YRESOLUTION, TIFF_RATIONAL, resolutionOf(spacingOf(layout.matrix)[1]));
  page.setShorts(TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
}

void describeWhole(Directory& page, const Layout& layout) {
  using enum ElementType;
  const std::int64_t slices = layout.dimensions[2];
  const std::array<double, 3> spacing = spacingOf(layout.matrix);
  const bool suitsImageJ = layout.components == 1 ? layout.type == UINT8 || layout.type == UINT16 ||
                                                        layout.type == INT16 || layout.type == FLOAT
                                                  : layout.components == 3 && layout.type == UINT8;
  if (suitsImageJ && slices > 1) {
    // ImageJ applies a spacing only with a unit, and an array's world has none that we know.
    const std::string text = concat("ImageJ=1.11a\nimages=", slices, "\nslices=", slices,
                                    "\nunit=", spacing == std::array{1.0, 1.0, 1.0} ? "pixel" : "unit",
                                    "\nspacing=", exactText(spacing[2]), '\n', '\0');
    page.set(TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, std::vector(text.begin(), text.end()));
  }
  if (layout.matrix == uprightMatrix(layout.dimensions)) return;
  std::vector<double> numbers;
  for (const auto& row : layout.matrix) numbers.insert(numbers.end(), row.begin(), row.end());
  page.set(GEO_TRANSFORMATION, TIFF_DOUBLE, numbers);
  page.set(GEO_KEYS, TIFF_SHORT, std::vector<std::uint16_t>{1, 1, 0, 1, GEO_RASTER_TYPE_KEY, 0, 1, GEO_PIXEL_IS_POINT});
}

}  // namespace

void writeTiff(OutputFile& file, const ConstArrayView& array) {
  const Layout& layout = array.layout;
  if (std::max(layout.dimensions[0], layout.dimensions[1]) > UINT32_MAX)
    throw Error(
        concat("the array is ", toText(layout.dimensions), ", which is too wide for TIFF; npy holds every size"));
  const std::size_t bytes = layout.byteCount();
  const std::size_t pages = layout.dimensions[2];
  constexpr std::size_t mostDirectoryBytes = 512;
  const bool isBig = bytes + (pages + 2) * mostDirectoryBytes > UINT32_MAX;
  const std::size_t samplesStart = isBig ? 16 : 8;
  std::uint64_t directoryStart = samplesStart + bytes + bytes % 2;

  std::string header = isBig ? std::string("II+\0\x08\0\0\0", 8) : std::string("II*\0", 4);
  append(header, directoryStart, header.size());
  file.write(header);
  file.write(array.data, bytes);
  file.write("", bytes % 2);
  for (std::size_t index = 0; index < pages; ++index) {
    Directory page(isBig);
    describePage(page, layout);
    if (index == 0) describeWhole(page, layout);
    page.setLong(TIFFTAG_STRIPOFFSETS, samplesStart + index * (bytes / pages));
    page.setLong(TIFFTAG_STRIPBYTECOUNTS, bytes / pages);
    const std::string encoded = page.encode(directoryStart, index + 1 == pages);
    file.write(encoded);
    directoryStart += encoded.size();
  }
}

}  // namespace inventor_cuda
