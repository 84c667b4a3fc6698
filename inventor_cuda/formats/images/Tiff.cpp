#include "inventor_cuda/formats/images/Tiff.h"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <utility>

#include "interop/Boxes.h"
#include "inventor_cuda/formats/images/GeoTiff.h"
#include "inventor_cuda/formats/images/Orientation.h"
#include "inventor_cuda/formats/images/TiffPage.h"
#include "inventor_cuda/formats/images/TiffStack.h"
#include "inventor_cuda/formats/io/Parallel.h"
#include "inventor_cuda/formats/io/Words.h"
#include "inventor_cuda/formats/samples/Notes.h"
#include "inventor_cuda/formats/samples/Quantities.h"

namespace inventor_cuda {
namespace {

using enum StoredAxis::Role;

/// The full-size pages, by directory number. Thumbnails, pyramid levels and masks are left out.
using Pages = std::map<std::int64_t, TiffPage>;

Pages listPages(TiffFile& tiff, std::size_t fileBytes) {
  Pages pages;
  const std::uint64_t first = LATE(libtiff, TIFFCurrentDirOffset)(tiff.get());
  double leastFileBytes = 0;
  const auto addPage = [&](std::int64_t directory) {
    const TiffPage& page = pages.emplace(directory, TiffPage(tiff, fileBytes)).first->second;
    leastFileBytes += page.leastFileBytes;
    if (leastFileBytes > static_cast<double>(fileBytes))
      throw Error(
          fmt::format("the file is truncated: its {} bytes cannot hold its pages of {}", fileBytes, page.summary()));
  };
  // Aperio does not mark its levels. They are tiled, while its thumbnail and its photos of the slide are not.
  const bool isSlide =
      LATE(libtiff, TIFFIsTiled)(tiff.get()) != 0 &&
      std::string_view(tiff.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, "")).starts_with(aperioSignature);
  const Dimensions firstSize = pageSizeOf(tiff);
  std::map<Dimensions, std::vector<std::uint64_t>> reduced;
  std::int64_t directory = 0;
  do {
    const auto kind = tiff.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0);
    const bool isOther = (kind & FILETYPE_MASK) != 0 || (isSlide && LATE(libtiff, TIFFIsTiled)(tiff.get()) == 0);
    const bool isReduced = (kind & FILETYPE_REDUCEDIMAGE) != 0 || (isSlide && pageSizeOf(tiff) != firstSize);
    if (!isOther && isReduced) reduced[pageSizeOf(tiff)].push_back(LATE(libtiff, TIFFCurrentDirOffset)(tiff.get()));
    if (!isOther && !isReduced) addPage(directory);
    ++directory;
  } while (tiff.goToNextPage());

  // A level has one page for each full-size page, in the same order, wherever they lie in the file.
  for (const auto& [size, offsets] : reduced) {
    if (offsets.size() != pages.size()) continue;
    auto offset = offsets.begin();
    for (auto& [number, page] : pages) page.reduced.push_back(*offset++);
  }

  tiff.goToPage(pages.empty() ? first : pages.begin()->second.offset);
  if (pages.empty()) addPage(0);
  return pages;
}

/// The pages of the stack, in its order.
std::vector<TiffPage> choosePages(const Pages& all, const TiffStack& stack) {
  std::vector<TiffPage> pages;
  for (const std::int64_t directory : stack.directories) {
    if (!all.contains(directory))
      throw Error(fmt::format("its description names the page {}, which is only a thumbnail", directory));
    pages.push_back(all.at(directory));
  }
  if (pages.empty()) std::ranges::copy(all | std::views::values, std::back_inserter(pages));
  const auto other =
      std::ranges::find_if(pages, [&](const TiffPage& page) { return page.summary() != pages[0].summary(); });
  if (other != pages.end()) {
    throw Error(
        fmt::format("its pages differ in size or type, and so make no volume: the first is {}, and number {} is {}",
                    pages[0].summary(), other - pages.begin() + 1, other->summary()));
  }
  return pages;
}

/// For a truncated file, keep only complete steps of the slowest axis, so that channels and times do not become slices.
void fitToPages(TiffStack& stack, std::vector<TiffPage>& pages, FileFacts& facts) {
  const std::int64_t promised = stack.pageCount();
  const std::int64_t found = std::ssize(pages);
  if (promised < found) stack.axes = {{Z, found}};
  if (promised <= found) return;
  std::int64_t kept = 1;
  for (StoredAxis& axis : stack.axes) {
    axis.length = std::min(axis.length, found / kept);
    kept *= axis.length;
  }
  pages.erase(pages.begin() + kept, pages.end());
  facts.notices.push_back(
      fmt::format("its description promises {} pages, and this file gives {} of them", promised, kept));
}

/// The unit of the resolution, if that is a real measurement. Programs write 72 or 96 dpi, or 0, as a placeholder.
std::optional<std::string> resolutionUnitOf(const TiffFile& tiff) {
  const auto unit = tiff.tag<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, 0);
  const auto x = tiff.tag<float>(TIFFTAG_XRESOLUTION, 1);
  const bool isSquare = x == tiff.tag<float>(TIFFTAG_YRESOLUTION, 1);
  if (x == 0 || ((unit == RESUNIT_INCH || unit == 0) && isSquare && (x == 72 || x == 96 || x == 1)))
    return std::nullopt;
  return unit == RESUNIT_INCH ? "inch" : unit == RESUNIT_CENTIMETER ? "cm" : "";
}

void place(StoredArray& stored, const TiffFile& tiff, const TiffPage& page, const TiffStack& stack, FileFacts& facts) {
  const std::optional<std::string> resolutionUnit = resolutionUnitOf(tiff);
  // A unit in the description wins, since the resolution's unit is then only the writer's default.
  const auto* described = std::ranges::find_if_not(stack.units, &std::string::empty);
  const std::string unitOfX = described != stack.units.end() ? *described : resolutionUnit.value_or("");
  Matrix steps = identityMatrix;
  std::array<Measure, 3> measures;
  for (int axis = 0; axis < 3; ++axis) {
    const double resolution =
        resolutionUnit ? tiff.tag<float>(axis == 0 ? TIFFTAG_XRESOLUTION : TIFFTAG_YRESOLUTION, 1) : 1;
    setSpacing(steps, axis,
               std::isnormal(stack.spacing[axis]) ? std::abs(stack.spacing[axis])
               : axis == 2                        ? steps[0][0]
                                                  : 1 / resolution);
    const std::string& unit = stack.units[axis].empty() ? unitOfX : stack.units[axis];
    measures[axis] = measureNamed(unit);
    if (unit != unitOfX && (measures[axis].unit == Unit::NONE || measures[0].unit == Unit::NONE))
      facts.notices.push_back(
          fmt::format("its axes have the units {} and {}, and one is not known", inQuotes(unitOfX), inQuotes(unit)));
  }

  const int orientation = tiff.tag<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  World& world = stored.description.world;
  world = {.axisUnits = unifyUnits(steps, measures), .isGiven = true, .isPicture = true};
  stored.matrix = uprightMatrix({page.width, page.height, 1}, orientation, {steps[0][0], steps[1][1], steps[2][2]});

  const GeoKeys keys = GeoKeys::of(tiff);
  if (const std::optional<Matrix> geographic = geographicMatrixOf(tiff, keys)) {
    stored.matrix = *geographic;
    world.isPicture = orientation != ORIENTATION_TOPLEFT;
    // We write the identity for an array that has no matrix.
    world.isGiven = *geographic != identityMatrix;
    if (keys.world().isMap()) world = keys.world();
  } else if (!tiff.foreignTag<double>(GEO_TIE_POINTS, TIFF_DOUBLE).empty()) {
    facts.notices.emplace_back("its GeoTIFF tie points come with no pixel size, and were left out");
  }
}

int photometricOf(const TiffFile& tiff) { return tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK); }

std::shared_ptr<const std::vector<Color>> paletteOf(const TiffFile& tiff, const TiffPage& page) {
  std::array<const std::uint16_t*, 3> levels{};
  // GDAL adds a palette to a grey file without changing the photometric tag.
  if (page.samplesPerPixel > 1 || page.bits > 16 ||
      LATE(libtiff, TIFFGetField)(tiff.get(), TIFFTAG_COLORMAP, levels.data(), &levels[1], &levels[2]) == 0)
    return nullptr;
  const std::size_t count = std::size_t{1} << page.bits;
  // Some programs write bytes where levels of 16 bits belong.
  const bool areBytes =
      std::ranges::all_of(levels, [&](const auto* level) { return *std::max_element(level, level + count) < 256; });
  std::vector<Color> palette(count);
  for (std::size_t index = 0; index < 3 * count; ++index)
    palette[index / 3][index % 3] = static_cast<std::uint8_t>(levels[index % 3][index / 3] >> (areBytes ? 0 : 8));
  return std::make_shared<std::vector<Color>>(std::move(palette));
}

void describeSamples(Description& said, const TiffFile& tiff, const TiffPage& page, const TiffStack& stack,
                     const Bands& bands) {
  const int photometric = photometricOf(tiff);
  const int colorCount = photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR ? 3 : 1;
  std::uint16_t extraCount = 0;
  const std::uint16_t* extras = nullptr;
  LATE(libtiff, TIFFGetField)(tiff.get(), TIFFTAG_EXTRASAMPLES, &extraCount, &extras);
  // libtiff makes up an unspecified extra sample if the tag is missing, as it often is for RGBA.
  const bool hasOpacity = page.samplesPerPixel == colorCount + 1 && extraCount == 1 &&
                          (extras[0] != EXTRASAMPLE_UNSPECIFIED || colorCount == 3);
  const bool isColors = page.samplesPerPixel > 1 && (page.samplesPerPixel == colorCount || hasOpacity);

  said.meaning = isColors ? Meaning::COLORS : Meaning::CHANNELS;
  said.names = stack.names.empty() ? bands.names : stack.names;
  said.colors = stack.colors;
  said.valueUnit = stack.valueUnit.empty() ? bands.unit : stack.valueUnit;
  said.palette = paletteOf(tiff, page);
  if (photometric == PHOTOMETRIC_SEPARATED) said.names = {"cyan", "magenta", "yellow", "black"};
  if (photometric >= PHOTOMETRIC_CIELAB && photometric <= PHOTOMETRIC_ITULAB) said.names = {"L*", "a*", "b*"};
  applyNotes(bands.notes, said);
  said.world.isGiven |= !said.world.space.empty();
}

/// The no-data value as the type stores it. Nothing if the type cannot hold it.
std::optional<double> storedMark(std::optional<double> mark, ElementType type) {
  if (!mark || isComplex(type)) return std::nullopt;
  // The lowest float is the usual no-data value, and is often written with too few digits.
  if (type == ElementType::FLOAT && std::isfinite(*mark) && std::abs(*mark) > FLT_MAX * (1 - 1e-5))
    mark = std::copysign(FLT_MAX, *mark);
  double element = 0;
  algorithms::storeAs(type, &element, 0, *mark);
  const auto stored = algorithms::ElementReader({&element, {type}}).as<double>(0);
  return stored == *mark || !isInteger(type) ? std::optional(stored) : std::nullopt;
}

/// Converts stored numbers to physical values. `firstBand` is the band of the source's first component.
Source asQuantities(Source source, const TiffFile& tiff, const TiffPage& page, const TiffStack& stack,
                    const Bands& bands, int firstBand) {
  Description& said = source.layout.description;
  const ElementType type = source.layout.type;
  const ElementType floating = source.layout.asFloating().type;
  if (stack.calibration && isInteger(type) && said.meaning != Meaning::COLORS) {
    said.palette.reset();
    return converted(source, stack.isSigned && type == ElementType::UINT16 ? ElementType::INT16 : floating,
                     [curve = stack.calibration](double number, int /*part*/) { return curve(number); });
  }
  // In ImageJ, min-is-white only affects the display, so its values are not inverted.
  if (photometricOf(tiff) == PHOTOMETRIC_MINISWHITE && page.type.kind == StoredType::UNSIGNED && !stack.isFromImageJ) {
    const int greys = said.meaning == Meaning::COLORS ? 1 : maxComponents;
    return converted(source, type, [greys, white = std::ldexp(1, page.bits) - 1](double number, int part) {
      return part < greys ? white - number : number;
    });
  }

  std::optional<double> mark = storedMark(bands.noData, type);
  if (isInteger(type)) said.noDataValue = mark;
  // Integer colours keep their type, which most readers want. A colour is missing only if all its components have the
  // no-data value.
  if ((mark && std::isnan(*mark)) || (said.meaning == Meaning::COLORS && isInteger(type))) mark.reset();
  const bool isScaled =
      std::ranges::count(bands.scales, 1) + std::ranges::count(bands.offsets, 0) < 2 * page.samplesPerPixel;
  if ((!mark && !isScaled) || isComplex(type)) return source;
  if (isScaled) said = said.blended();
  return converted(source, floating, [=, last = page.samplesPerPixel - 1](double number, int part) {
    const int band = std::min(firstBand + part, last);
    return number == mark ? std::nan("") : number * bands.scales[band] + bands.offsets[band];
  });
}

/// The samples of a pixel and the axes of a page, followed by what the pages count through.
StoredArray storedArrayOf(const TiffPage& page, const TiffStack& stack) {
  const bool areSeparate = page.samplesPerPixel > maxComponents;
  StoredArray stored{
      page.type,
      {{areSeparate ? FRAME : COMPONENT, page.samplesPerPixel, areSeparate}, {X, page.width}, {Y, page.height}}};
  std::ranges::copy_if(stack.axes, std::back_inserter(stored.axes),
                       [](const StoredAxis& axis) { return axis.length > 1; });
  return stored;
}

/// One frame, and one channel if the options pick one.
struct Choice {
  /// Returns the index along this axis, and divides that axis out of `frame`.
  std::int64_t placeOn(const StoredAxis& axis) {
    return axis.role == CHANNEL ? channel : std::exchange(frame, frame / axis.length) % axis.length;
  }

  std::int64_t frame;
  std::int64_t channel;
};

/// Where a page goes in the memory of `blocks`, or nothing if it belongs to another slice, frame or channel.
std::optional<TiffPage::Target> targetOf(std::int64_t index, const TiffPage& page, const StoredArray& stored,
                                         Choice choice, const Box& blocks, const ArrayView& array) {
  TiffPage::Target target{static_cast<char*>(array.data), page.type.bytes * array.layout.components, 0,
                          page.samplesPerPixel, blocks};
  if (stored.axes[0].role != COMPONENT) {
    target.first = static_cast<int>(choice.placeOn(stored.axes[0]));
    target.count = 1;
  }
  for (const StoredAxis& axis : std::span(stored.axes).subspan(3)) {
    const std::int64_t place = std::exchange(index, index / axis.length) % axis.length;
    if (axis.role == Z && (place < blocks.origin[2] || place >= blocks.end(2))) return std::nullopt;
    if (axis.role == Z)
      target.memory += (place - blocks.origin[2]) * blocks.size[0] * blocks.size[1] * target.pixelBytes;
    if (axis.role == COMPONENT) target.memory += place * page.type.bytes;
    if (axis.role >= FRAME && place != choice.placeOn(axis)) return std::nullopt;
  }
  return target;
}

/// `blocks` is a box of whole strips or tiles.
void readPages(Reading& reading, const FileInput& file, const std::vector<TiffPage>& pages, const StoredArray& stored,
               Choice choice, std::optional<double> noData, const Box& blocks, const ArrayView& array) {
  const bool holdsMark = storedMark(noData, array.layout.type) && StoredType::of(array.layout.type) == stored.type &&
                         pages[0].bits % 8 == 0;
  alignas(double) std::array<char, 16> filler{};
  if (holdsMark) algorithms::storeAs(array.layout.type, filler.data(), 0, noData.value_or(0));

  struct Task {
    const TiffPage* page;
    TiffPage::Target target;
    std::uint32_t firstBlock;
    std::uint32_t endBlock;
  };
  std::vector<Task> tasks;

  for (std::int64_t index = 0; index < std::ssize(pages); ++index) {
    const TiffPage& page = pages[index];
    std::optional<TiffPage::Target> target = targetOf(index, page, stored, choice, blocks, array);
    if (!target) continue;
    target->filler = filler;

    const std::int64_t perTask = std::max<std::int64_t>((1 << 18) / page.blockWidth / page.blockHeight, 1);
    for (std::int64_t block = 0; block < page.blockCount; block += perTask)
      tasks.push_back({&page, *target, static_cast<std::uint32_t>(block),
                       static_cast<std::uint32_t>(std::min<std::int64_t>(block + perTask, page.blockCount))});
  }
  std::vector<std::unique_ptr<TiffFile>> handles(omp_get_max_threads());
  forEachTask(std::ssize(tasks), [&](std::int64_t index) {
    std::unique_ptr<TiffFile>& tiff = handles.at(omp_get_thread_num());
    if (!tiff) tiff = std::make_unique<TiffFile>(file);
    const Task& task = tasks[index];
    Buffer scratch;
    for (std::uint32_t block = task.firstBlock; block < task.endBlock; ++block)
      task.page->readBlock(*tiff, block, task.target, scratch);
  });
  const auto addEmpty = [](std::int64_t count, const TiffPage& page) { return count + page.emptyBlocks; };
  const std::int64_t emptyBlocks = std::accumulate(pages.begin(), pages.end(), std::int64_t{0}, addEmpty);
  const std::string notice = fmt::format("it leaves {} strips or tiles out, which were read as zeros", emptyBlocks);
  if (emptyBlocks > 0 && !holdsMark && std::ranges::count(reading.facts.notices, notice) == 0)
    reading.facts.notices.push_back(notice);
  decodeElements(array, stored.type, reading.facts);
}

/// What must be decoded for a box.
Box blocksAround(const Box& box, const std::vector<TiffPage>& pages) {
  Box blocks = box;
  for (int axis = 0; axis < 2; ++axis) {
    const auto blockSize = axis == 0 ? &TiffPage::blockWidth : &TiffPage::blockHeight;
    const std::int64_t length = axis == 0 ? pages[0].width : pages[0].height;
    const bool areAlike = std::ranges::count(pages, pages[0].*blockSize, blockSize) == std::ssize(pages);
    const std::int64_t step = areAlike ? pages[0].*blockSize : length;
    blocks.origin[axis] = box.origin[axis] / step * step;
    blocks.size[axis] = std::min((box.end(axis) + step - 1) / step * step, length) - blocks.origin[axis];
  }
  return blocks;
}

}  // namespace

bool startsAsTiff(std::string_view start) {
  using namespace std::string_view_literals;
  return std::ranges::any_of(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                             [&](auto signature) { return start.starts_with(signature); });
}

Source openTiff(Reading& reading) {
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  TiffFile tiff(*file);
  const Pages all = listPages(tiff, file->size());
  const TiffPage& described = all.begin()->second;
  TiffStack stack(tiff, {described.width, described.height, described.samplesPerPixel}, all.rbegin()->first + 1,
                  reading);
  std::vector<TiffPage> pages = choosePages(all, stack);
  const TiffPage first = pages.front();
  tiff.goToPage(first.offset);

  const bool lacksDirectories = pages.size() == 1 && stack.pageCount() > 1 && stack.mayLackDirectories &&
                                !first.isCompressed && !first.isTiled && !first.isPlanar && first.bits % 8 == 0;
  if (!lacksDirectories) fitToPages(stack, pages, reading.facts);
  StoredArray stored = storedArrayOf(first, stack);
  const Bands bands(tiff, first.samplesPerPixel);
  place(stored, tiff, first, stack, reading.facts);
  describeSamples(stored.description, tiff, first, stack, bands);

  if (lacksDirectories) {
    stored.type.isBigEndian = LATE(libtiff, TIFFIsBigEndian)(tiff.get()) != 0;
    stored.endsFile = false;
    const Source source = sourceOf(reading, stored, [file, start = LATE(libtiff, TIFFGetStrileOffset)(tiff.get(), 0)] {
      file->skip(start);
      return std::shared_ptr<Input>(file);
    });
    return asQuantities(source, tiff, first, stack, bands, 0);
  }

  stored.chooseChannel(reading);
  chooseTiffLevel(reading, *file, pages, stored);
  const Choice choice{reading.chooseFrame(stored.frameCount()), reading.options.channel.value_or(0)};
  const auto read = [=, &reading, layout = stored.layout()](const Box& box, char* destination) {
    const Box blocks = blocksAround(box, pages);
    const auto readBlocks = [&](const Box& some, void* memory) {
      readPages(reading, *file, pages, stored, choice, bands.noData, some, {memory, layout.sized(some.size)});
    };
    if (blocks == box) return readBlocks(blocks, destination);
    constexpr std::int64_t mostSamples = 1 << 22;
    forEachPart(blocks, {blocks.size[0], blocks.size[1], runSizeFor(blocks.size, mostSamples)[2]},
                [&](const Box& some) {
                  const HostArray decoded(layout.sized(some.size));
                  readBlocks(some, decoded.bytes());
                  copyBox(hostContext()->stream(), overlapOf(some, box), layout.sampleBytes(), decoded.bytes(), some,
                          destination, box);
                });
  };
  // With large strips, reading in pieces would decode each strip several times.
  const Source source{stored.layout(), [isFine = pages[0].blockHeight * pages[0].width <= 1 << 20] { return isFine; },
                      read};
  const std::int64_t firstBand = stored.axes[0].role == COMPONENT ? 0 : Choice(choice).placeOn(stored.axes[0]);
  return asQuantities(source, tiff, first, stack, bands, static_cast<int>(firstBand));
}

}  // namespace inventor_cuda
