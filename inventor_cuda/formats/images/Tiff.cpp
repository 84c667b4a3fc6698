#include "inventor_cuda/formats/images/Tiff.h"

#include <omp.h>

#include <algorithm>
#include <cmath>

#include "interop/Text.h"
#include "inventor_cuda/formats/images/Orientation.h"
#include "inventor_cuda/formats/images/TiffPage.h"
#include "inventor_cuda/formats/images/TiffStack.h"
#include "inventor_cuda/formats/io/Parallel.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda {
namespace {

using enum StoredAxis::Role;

/// Thumbnails, the levels of a pyramid and masks are no slices.
std::vector<TiffPage> listPages(TiffFile& tiff, std::size_t fileBytes) {
  std::vector<TiffPage> pages;
  const std::uint64_t first = libtiff().TIFFCurrentDirOffset(tiff.get());
  double leastFileBytes = 0;
  const auto addPage = [&] {
    const TiffPage& page = pages.emplace_back(tiff, fileBytes);
    if (page.summary() != pages.front().summary()) {
      throw Error(concat("its pages differ in size or type, and so make no volume: the first is ",
                         pages.front().summary(), ", and number ", pages.size(), " is ", page.summary()));
    }
    leastFileBytes += page.leastFileBytes;
    if (leastFileBytes > static_cast<double>(fileBytes))
      throw Error(concat("the file is truncated: its ", fileBytes, " bytes cannot hold its pages of ", page.summary()));
  };
  do {
    if ((tiff.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) addPage();
  } while (tiff.goToNextPage());
  tiff.goToPage(pages.empty() ? first : pages.front().offset);
  if (pages.empty()) addPage();
  return pages;
}

std::optional<Matrix> geographicMatrix(const TiffFile& tiff) {
  const auto transformation = tiff.foreignTag<double>(GEO_TRANSFORMATION, TIFF_DOUBLE);
  const auto scale = tiff.foreignTag<double>(GEO_PIXEL_SCALE, TIFF_DOUBLE);
  const auto tie = tiff.foreignTag<double>(GEO_TIE_POINTS, TIFF_DOUBLE);
  Matrix m = identityMatrix;
  if (transformation.size() == 16) {
    for (int index = 0; index < 12; ++index) m[index / 4][index % 4] = transformation[index];
    if (m[0][2] == 0 && m[1][2] == 0 && m[2][2] == 0) m[2][2] = 1;
  } else if (scale.size() >= 2 && tie.size() >= 6) {
    m[0] = {scale[0], 0, 0, tie[3] - tie[0] * scale[0]};
    m[1] = {0, -scale[1], 0, tie[4] + tie[1] * scale[1]};
  } else {
    return std::nullopt;
  }
  // Unless a key says that pixels are points, whole numbers name their corners.
  double toCentre = 0.5;
  const auto keys = tiff.foreignTag<std::uint16_t>(GEO_KEYS, TIFF_SHORT);
  for (std::size_t key = 4; key + 3 < keys.size(); key += 4) {
    if (keys[key] == GEO_RASTER_TYPE_KEY && keys[key + 3] == GEO_PIXEL_IS_POINT) toCentre = 0;
  }
  for (int row = 0; row < 3; ++row) m[row][3] += toCentre * (m[row][0] + m[row][1]);
  return isUsable(m) ? std::optional(m) : std::nullopt;
}

Matrix matrixOf(const TiffFile& tiff, const TiffPage& page, const TiffStack& stack) {
  if (const std::optional<Matrix> geographic = geographicMatrix(tiff)) return *geographic;
  const std::array<double, 2> resolution{tiff.tag<float>(TIFFTAG_XRESOLUTION, 1),
                                         tiff.tag<float>(TIFFTAG_YRESOLUTION, 1)};
  // Programs write these where nothing was measured.
  const bool isNominal = tiff.tag<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH) == RESUNIT_INCH &&
                         resolution[0] == resolution[1] && (resolution[0] == 72 || resolution[0] == 96);
  std::array<double, 3> spacing{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    const double otherwise = axis == 2 ? spacing[0] : isNominal ? 1 : 1 / resolution[axis];
    spacing[axis] = std::isnormal(stack.spacing[axis]) ? std::abs(stack.spacing[axis])
                    : std::isnormal(otherwise)         ? otherwise
                                                       : 1;
  }
  spacing[1] *= stack.unitRatios[1];
  spacing[2] *= stack.unitRatios[2];
  return uprightMatrix({page.width, page.height, 1}, tiff.tag<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT),
                       spacing);
}

/// Samples stay as they are stored, so what else gives them meaning is told.
void noteMeaning(const TiffFile& tiff, const TiffStack& stack, std::vector<std::string>& notices) {
  const int photometric = tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (photometric == PHOTOMETRIC_MINISWHITE) notices.emplace_back("in this file 0 stands for white");
  if (photometric == PHOTOMETRIC_PALETTE && !stack.isFromImageJ)
    notices.emplace_back("its samples are numbers in a palette, which was left out");
  if (photometric == PHOTOMETRIC_SEPARATED)
    notices.emplace_back("its components are inks, and not red, green and blue");
  if (photometric >= PHOTOMETRIC_CIELAB && photometric <= PHOTOMETRIC_ITULAB)
    notices.emplace_back("its components are L*a*b*, and not red, green and blue");
  if (stack.hasCalibration) notices.emplace_back("ImageJ's calibration of its values was not applied");
  if (stack.hasUnlikeUnits) notices.emplace_back("its axes have different units, which were not converted");
  if (!tiff.foreignTag<double>(GEO_TIE_POINTS, TIFF_DOUBLE).empty() && !geographicMatrix(tiff))
    notices.emplace_back("its GeoTIFF tie points come with no pixel size, and were left out");
  const auto marker = tiff.foreignTag<char>(GDAL_NO_DATA, TIFF_ASCII);
  const std::string noData = std::string(marker.begin(), marker.end()).c_str();  // NOLINT(*-string-cstr): up to the NUL
  if (!noData.empty() && lowerCase(noData) != "nan")
    notices.push_back(concat("in this file ", inQuotes(noData), " stands for no data"));
}

/// The samples of a pixel and the axes of a page, followed by what the pages count through.
StoredArray storedArrayOf(const TiffPage& page, const TiffStack& stack) {
  StoredArray stored{page.type,
                     {{page.samplesPerPixel > maxComponents ? FRAME : COMPONENT, page.samplesPerPixel},
                      {X, page.width},
                      {Y, page.height}}};
  std::ranges::copy_if(stack.axes, std::back_inserter(stored.axes),
                       [](const StoredAxis& axis) { return axis.length > 1; });
  return stored;
}

/// Where a page goes in `array`, or nothing if it is of another frame.
std::optional<TiffPage::Target> targetOf(std::int64_t index, const TiffPage& page, const TiffStack& stack,
                                         std::int64_t frame, const HostArray& array) {
  TiffPage::Target target{array.bytes(), page.type.bytes * array.layout.components, 0, page.samplesPerPixel};
  if (page.samplesPerPixel > maxComponents) {
    target.first = static_cast<int>(frame % page.samplesPerPixel);
    target.count = 1;
    frame /= page.samplesPerPixel;
  }
  for (const auto [role, length] : stack.axes) {
    const std::int64_t place = index % length;
    index /= length;
    if (role == Z) target.memory += place * page.width * page.height * target.pixelBytes;
    if (role == COMPONENT) target.memory += place * page.type.bytes;
    if (role == FRAME && place != frame % length) return std::nullopt;
    if (role == FRAME) frame /= length;
  }
  return target;
}

HostArray readPages(Reading& reading, const FileInput& file, const std::vector<TiffPage>& pages, const TiffStack& stack,
                    const StoredArray& stored) {
  const std::int64_t frame = reading.chooseFrame(stored.frameCount());
  HostArray array(stored.layout());
  struct Task {
    const TiffPage* page;
    TiffPage::Target target;
    std::uint32_t firstBlock;
    std::uint32_t endBlock;
  };
  std::vector<Task> tasks;
  std::int64_t emptyBlocks = 0;
  for (std::int64_t index = 0; index < std::ssize(pages); ++index) {
    const TiffPage& page = pages[index];
    const std::optional<TiffPage::Target> target = targetOf(index, page, stack, frame, array);
    if (!target) continue;
    emptyBlocks += page.emptyBlocks;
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
  if (emptyBlocks > 0)
    reading.facts.notices.push_back(
        concat("it leaves ", emptyBlocks, " strips or tiles out, which were read as zeros"));
  decodeElements(array, stored.type, reading.facts);
  return array;
}

}  // namespace

bool startsAsTiff(std::string_view start) {
  using namespace std::string_view_literals;
  return std::ranges::any_of(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                             [&](auto signature) { return start.starts_with(signature); });
}

HostArray readTiff(Reading& reading) {
  const std::shared_ptr<FileInput> file = asFile(reading.input, reading.progress);
  TiffFile tiff(*file);
  const std::vector<TiffPage> pages = listPages(tiff, file->size());
  const TiffPage& first = pages.front();
  TiffStack stack(tiff.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""),
                  {first.width, first.height, first.samplesPerPixel}, reading.options.components != 1);
  noteMeaning(tiff, stack, reading.facts.notices);

  const bool lacksDirectories = pages.size() == 1 && stack.pageCount() > 1 && stack.mayLackDirectories &&
                                !first.isCompressed && !first.isTiled && !first.isPlanar && first.bits % 8 == 0;
  if (!lacksDirectories && stack.pageCount() != std::ssize(pages)) {
    if (stack.pageCount() > std::ssize(pages)) {
      reading.facts.notices.push_back(concat("its description promises ", stack.pageCount(), " pages, and it has ",
                                             pages.size(), ", which were read as slices"));
    }
    stack.axes = {{Z, std::ssize(pages)}};
  }
  StoredArray stored = storedArrayOf(first, stack);
  stored.matrix = matrixOf(tiff, first, stack);
  if (!lacksDirectories) return readPages(reading, *file, pages, stack, stored);

  stored.type.isBigEndian = libtiff().TIFFIsBigEndian(tiff.get()) != 0;
  stored.endsFile = false;
  file->skip(libtiff().TIFFGetStrileOffset(tiff.get(), 0));
  return readSamples(reading, *file, stored);
}

}  // namespace inventor_cuda
