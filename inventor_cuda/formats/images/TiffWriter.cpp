// This writer does not use libtiff, which puts directories between the pages' samples. ImageJ needs the samples of a
// stack to be contiguous.
#include <fmt/format.h>
#include <tiff.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "algorithms/core/Elements.h"
#include "interop/Text.h"
#include "inventor_cuda/formats/images/GeoTiff.h"
#include "inventor_cuda/formats/images/Ome.h"
#include "inventor_cuda/formats/images/Orientation.h"
#include "inventor_cuda/formats/images/Tiff.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Notes.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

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

  void setText(int tag, const std::string& text) {
    if (!text.empty()) set(tag, TIFF_ASCII, std::vector(text.c_str(), text.c_str() + text.size() + 1));
  }

  /// Encodes the directory, followed by the values that do not fit into its entries. The next directory starts after
  /// them.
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

/// Pixels per unit of length, as a fraction.
std::vector<std::uint32_t> resolutionOf(double spacing) {
  const double scale = 1e9 / std::max(spacing, 1.0);
  return {static_cast<std::uint32_t>(std::max(std::round(scale), 1.0)),
          static_cast<std::uint32_t>(std::max(std::round(scale * spacing), 1.0))};
}

/// Chooses the page layout and the kind of metadata for an array.
struct Plan {
  Plan(const Layout& layout, bool wantsOme) {
    using enum ElementType;
    const Description& said = layout.description;
    // GIS programs want a map's bands in one page.
    const bool isMap = said.world.isMap();
    const bool isSeparate = said.meaning == Meaning::CHANNELS || said.meaning == Meaning::VECTORS;
    isRgb = layout.components >= 3 && !isComplex(layout.type) && !isSeparate;
    pagesPerSlice = !isMap && (said.meaning == Meaning::CHANNELS || (wantsOme && !isRgb)) ? layout.components : 1;
    samplesPerPixel = layout.components / pagesPerSlice;
    hasOpacity = !isSeparate && samplesPerPixel == (isRgb ? 4 : 2);

    const bool isStack = layout.dimensions[2] * pagesPerSlice > 1;
    const Unit unit = isMap ? Unit::NONE : said.world.lengthUnit();
    isInCentimeters = unit == Unit::MILLIMETER && !isStack && !wantsOme;
    const bool needsUnit = unit != Unit::NONE && !isInCentimeters;
    const bool suitsImageJ = samplesPerPixel == 1 ? layout.type == UINT8 || layout.type == UINT16 ||
                                                        layout.type == INT16 || layout.type == FLOAT
                                                  : isRgb && layout.components == 3 && layout.type == UINT8;
    const bool hasChannelNames = pagesPerSlice > 1 && !said.names.empty();
    isOme = wantsOme || hasChannelNames || (!suitsImageJ && (pagesPerSlice > 1 || (needsUnit && samplesPerPixel == 1)));
    isImageJ = !isOme && suitsImageJ && (isStack || needsUnit);
  }

  bool isRgb;
  bool hasOpacity;
  int pagesPerSlice;
  int samplesPerPixel;
  bool isInCentimeters;
  bool isOme;
  bool isImageJ;
};

void describePage(Directory& page, const Layout& layout, const Plan& plan) {
  constexpr std::array formats{SAMPLEFORMAT_UINT, SAMPLEFORMAT_INT, SAMPLEFORMAT_IEEEFP, SAMPLEFORMAT_COMPLEXIEEEFP};
  const StoredType type = StoredType::of(layout.type);
  page.setLong(TIFFTAG_IMAGEWIDTH, layout.dimensions[0]);
  page.setLong(TIFFTAG_IMAGELENGTH, layout.dimensions[1]);
  page.setLong(TIFFTAG_ROWSPERSTRIP, layout.dimensions[1]);
  page.setShorts(TIFFTAG_SAMPLESPERPIXEL, plan.samplesPerPixel);
  page.setShorts(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * type.bytes), plan.samplesPerPixel);
  page.setShorts(TIFFTAG_SAMPLEFORMAT, formats.at(type.kind), plan.samplesPerPixel);
  page.setShorts(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  page.setShorts(TIFFTAG_PHOTOMETRIC, plan.isRgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  if (const int extra = plan.samplesPerPixel - (plan.isRgb ? 3 : 1); extra > 0)
    page.setShorts(TIFFTAG_EXTRASAMPLES, plan.hasOpacity ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED, extra);
  if (orientationOf(layout) != 1) page.setShorts(TIFFTAG_ORIENTATION, orientationOf(layout));

  const double scale = plan.isInCentimeters ? 0.1 : 1;
  page.set(TIFFTAG_XRESOLUTION, TIFF_RATIONAL, resolutionOf(layout.spacing(0) * scale));
  page.set(TIFFTAG_YRESOLUTION, TIFF_RATIONAL, resolutionOf(layout.spacing(1) * scale));
  page.setShorts(TIFFTAG_RESOLUTIONUNIT, plan.isInCentimeters ? RESUNIT_CENTIMETER : RESUNIT_NONE);

  const std::shared_ptr<const std::vector<Color>>& palette = layout.description.palette;
  if (!palette || (layout.type != ElementType::UINT8 && layout.type != ElementType::UINT16)) return;
  const std::size_t count = std::size_t{1} << 8 * type.bytes;
  std::vector<std::uint16_t> levels(3 * count);
  for (std::size_t index = 0; index < 3 * std::min(count, palette->size()); ++index)
    levels[index % 3 * count + index / 3] = 257 * (*palette)[index / 3][index % 3];
  page.setShorts(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
  page.set(TIFFTAG_COLORMAP, TIFF_SHORT, levels);
}

void describeForImageJ(Directory& page, const Layout& layout, const Plan& plan) {
  const Description& said = layout.description;
  const Unit unit = said.world.lengthUnit();
  const bool isUnitGrid = layout.spacing(0) == 1 && layout.spacing(1) == 1 && layout.spacing(2) == 1;
  // ImageJ applies a spacing only with a unit.
  const char* const unitName = unit == Unit::MICROMETER ? "micron"
                               : unit != Unit::NONE     ? nameOf(unit)
                               : isUnitGrid             ? "pixel"
                                                        : "unit";
  page.setText(TIFFTAG_IMAGEDESCRIPTION,
               fmt::format("ImageJ=1.11a\nimages={}{}\nslices={}\nunit={}\nspacing={}\n",
                           layout.dimensions[2] * plan.pagesPerSlice,
                           plan.pagesPerSlice > 1
                               ? fmt::format("\nchannels={}\nhyperstack=true\nmode=composite", plan.pagesPerSlice)
                               : "",
                           layout.dimensions[2], unitName, exactText(layout.spacing(2))));
  if (std::ssize(said.colors) != plan.pagesPerSlice) return;

  std::string tables = "JIJIstul";
  append(tables, said.colors.size(), 4);
  std::vector<std::uint32_t> lengths(said.colors.size() + 1, 768);
  lengths[0] = static_cast<std::uint32_t>(tables.size());
  for (const Color& color : said.colors) {
    for (int index = 0; index < 768; ++index) tables += static_cast<char>(color[index / 256] * (index % 256) / 255);
  }
  page.set(IMAGEJ_LENGTHS, TIFF_LONG, lengths);
  page.set(IMAGEJ_METADATA, TIFF_BYTE, std::vector(tables.begin(), tables.end()));
}

/// Returns the world as a reader will find it.
World describePlace(Directory& page, const Layout& layout) {
  const World& world = layout.description.world;
  if (!world.isMap() && layout.matrix == uprightMatrix(layout.dimensions, orientationOf(layout))) return {};
  const GeoKeys keys = GeoKeys::of(world);
  Matrix m = layout.matrix;
  for (int row = 0; row < 3 && !keys.arePixelsPoints(); ++row) m[row][3] -= (m[row][0] + m[row][1]) / 2;

  // Prefer a pixel scale and a tie point, since not every program reads the transformation tag.
  const Matrix northUp{{{m[0][0], 0, 0, m[0][3]}, {0, -std::abs(m[1][1]), 0, m[1][3]}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
  if (world.isMap() && m == northUp) {
    page.set(GEO_PIXEL_SCALE, TIFF_DOUBLE, std::vector{m[0][0], -m[1][1], 0.0});
    page.set(GEO_TIE_POINTS, TIFF_DOUBLE, std::vector{0.0, 0.0, 0.0, m[0][3], m[1][3], 0.0});
  } else {
    std::vector<double> numbers;
    for (const auto& row : m) numbers.insert(numbers.end(), row.begin(), row.end());
    page.set(GEO_TRANSFORMATION, TIFF_DOUBLE, numbers);
  }
  if (!keys.directory.empty()) page.set(GEO_KEYS, TIFF_SHORT, keys.directory);
  if (!keys.doubles.empty()) page.set(GEO_DOUBLES, TIFF_DOUBLE, keys.doubles);
  page.setText(GEO_TEXTS, keys.texts);
  return keys.world();
}

void describeWhole(Directory& page, const Layout& layout, const Plan& plan) {
  const Description& said = layout.description;
  if (plan.isImageJ) describeForImageJ(page, layout, plan);
  if (plan.isOme) page.setText(TIFFTAG_IMAGEDESCRIPTION, omeXmlOf(layout, plan.samplesPerPixel == 1));

  Description native{plan.isRgb || plan.hasOpacity ? Meaning::COLORS
                     : layout.components > 1       ? Meaning::CHANNELS
                                                   : Meaning::VALUES,
                     describePlace(page, layout)};
  if (!native.world.isMap() && (plan.isImageJ || plan.isOme || plan.isInCentimeters))
    native.world.setLengthUnit(said.world.lengthUnit());
  if (said.meaning != Meaning::TABLE) native.names = said.names;
  if ((plan.isImageJ || plan.isOme) && plan.samplesPerPixel == 1) native.colors = said.colors;
  page.setText(GDAL_METADATA,
               gdalMetadataWith(plan.pagesPerSlice == 1 ? native.names : Description().names, notesOn(said, native)));

  if (said.noDataValue && isInteger(layout.type)) page.setText(GDAL_NO_DATA, exactText(*said.noDataValue));
  if (said.world.isMap() && !isInteger(layout.type)) page.setText(GDAL_NO_DATA, "nan");
}

void writeSamples(OutputFile& file, const SampleRuns& array, const Plan& plan) {
  if (plan.pagesPerSlice == 1) return array.writeTo(file);
  const Layout& layout = array.layout;
  const std::size_t bytes = sizeOf(layout.type);
  const std::size_t sliceBytes = layout.dimensions[0] * layout.dimensions[1] * layout.sampleBytes();
  std::string slice;
  array.forEachRun([&](const ConstArrayView& run) {
    for (std::string_view rest(static_cast<const char*>(run.data), run.layout.byteCount()); !rest.empty();) {
      const std::string_view taken = rest.substr(0, sliceBytes - slice.size());
      rest.remove_prefix(taken.size());
      slice += taken;
      if (slice.size() < sliceBytes) break;
      for (int component = 0; component < layout.components; ++component) {
        for (std::size_t place = component * bytes; place < sliceBytes; place += layout.sampleBytes())
          file.write(&slice[place], bytes);
      }
      slice.clear();
    }
  });
}

/// Turns palette indices that became floats to hold NaN back into integers, since TIFF's palettes need those.
HostArray asIndices(const ConstArrayView& array) {
  const Description& said = array.layout.description;
  HostArray indices(array.layout.as(said.palette->size() > 256 ? ElementType::UINT16 : ElementType::UINT8));
  const algorithms::ElementReader reader(array);
  for (std::int64_t index = 0; index < array.layout.elementCount(); ++index) {
    const auto value = reader.as<double>(index);
    const double stored = std::isnan(value) ? said.noDataValue.value_or(0) : value;
    algorithms::storeAs(indices.layout.type, indices.bytes(), index, stored);
    if (algorithms::ElementReader(indices.view()).as<double>(index) != stored) return {};
  }
  return indices;
}

void write(OutputFile& file, SampleRuns array, bool wantsOme) {
  const Layout& layout = array.layout;
  if (std::max(layout.dimensions[0], layout.dimensions[1]) > UINT32_MAX)
    throw Error(
        fmt::format("the array is {}, which is too wide for TIFF; npy holds every size", toText(layout.dimensions)));
  const bool wereIndices =
      layout.description.palette && layout.description.noDataValue && layout.type == ElementType::FLOAT;
  const HostArray indices = wereIndices ? asIndices(array.gathered().view()) : HostArray();
  if (indices.bytes()) array = SampleRuns::of(indices.view());

  const Plan plan(layout, wantsOme);
  const std::size_t bytes = layout.byteCount();
  const std::size_t pages = layout.dimensions[2] * plan.pagesPerSlice;
  const auto directoryOf = [&](std::size_t index, bool isBig) {
    Directory page(isBig);
    describePage(page, layout, plan);
    if (index == 0) describeWhole(page, layout, plan);
    page.setLong(TIFFTAG_STRIPOFFSETS, (isBig ? 16 : 8) + index * (bytes / pages));
    page.setLong(TIFFTAG_STRIPBYTECOUNTS, bytes / pages);
    return page;
  };
  const bool isBig = bytes + (pages + 1) * directoryOf(0, true).encode(0, true).size() > UINT32_MAX;
  std::uint64_t directoryStart = (isBig ? 16 : 8) + bytes + bytes % 2;

  std::string header = isBig ? std::string("II+\0\x08\0\0\0", 8) : std::string("II*\0", 4);
  append(header, directoryStart, header.size());
  file.write(header);
  writeSamples(file, array, plan);
  file.write("", bytes % 2);
  for (std::size_t index = 0; index < pages; ++index) {
    const std::string encoded = directoryOf(index, isBig).encode(directoryStart, index + 1 == pages);
    file.write(encoded);
    directoryStart += encoded.size();
  }
}

}  // namespace

void writeTiff(OutputFile& file, const SampleRuns& array) { write(file, array, false); }
void writeOmeTiff(OutputFile& file, const SampleRuns& array) { write(file, array, true); }

}  // namespace inventor_cuda
