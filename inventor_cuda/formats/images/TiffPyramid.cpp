#include "inventor_cuda/formats/images/TiffPyramid.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "interop/Text.h"

namespace inventor_cuda {
namespace {

/// Whether one factor takes both sides of the full page to those of the other, but for rounding. A photo of a slide's
/// label is marked as reduced too.
bool isSmallerCopy(const TiffPage& page, const TiffPage& full) {
  const auto shareOf = [](std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  return page.samplesPerPixel == full.samplesPerPixel && page.bits == full.bits && page.type == full.type &&
         page.width <= full.width && page.height <= full.height &&
         page.width + page.height < full.width + full.height &&
         std::abs(shareOf(page.width, full.width) - shareOf(page.height, full.height)) <=
             shareOf(1, full.width) + shareOf(1, full.height);
}

/// For each size, the largest first, its place among the pages' reduced directories.
using TiffLevels = std::map<Dimensions, std::size_t, std::greater<>>;

TiffLevels findTiffLevels(const FileInput& file, const std::vector<TiffPage>& pages, std::int64_t depth,
                          FileFacts& facts) {
  constexpr std::size_t mostLevels = 64;
  std::size_t count = mostLevels;
  for (const TiffPage& page : pages) count = std::min(count, page.reduced.size());
  TiffLevels levels;
  for (std::size_t index = 0; index < count; ++index) {
    try {
      TiffFile tiff(file);
      tiff.goToPage(pages[0].reduced[index]);
      if ((tiff.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0) & FILETYPE_MASK) != 0) continue;
      if (const TiffPage page(tiff, file.size()); isSmallerCopy(page, pages[0]))
        levels.emplace(Dimensions{page.width, page.height, depth}, index);
    } catch (const Error& error) {
      // The full image may well be sound.
      const std::string notice = concat("a smaller copy of its image was left out: ", error.what());
      if (std::ranges::count(facts.notices, notice) == 0) facts.notices.push_back(notice);
    }
  }
  return levels;
}

}  // namespace

Dimensions pageSizeOf(const TiffFile& tiff) {
  return {tiff.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0), tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0),
          tiff.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1)};
}

void chooseTiffLevel(Reading& reading, const FileInput& file, std::vector<TiffPage>& pages, StoredArray& stored) {
  const Dimensions full = stored.layout().dimensions;
  const TiffLevels levels = findTiffLevels(file, pages, full[2], reading.facts);
  std::vector sizes{full};
  for (const auto& [size, index] : levels) sizes.push_back(size);
  const std::int64_t level = reading.chooseLevel(sizes);
  if (level == 0) return;

  const Dimensions size = sizes[level];
  TiffFile tiff(file);
  for (TiffPage& page : pages) {
    tiff.goToPage(page.reduced[levels.at(size)]);
    page = TiffPage(tiff, file.size());
    if (page.summary() != pages[0].summary()) {
      throw Error(concat("the pages of its level ", level, " differ: the first is ", pages[0].summary(),
                         ", and another is ", page.summary()));
    }
  }
  for (StoredAxis& axis : stored.axes) {
    if (axis.role > StoredAxis::Y) continue;
    // The outer edges of the outer pixels stay where they are.
    const double factor = static_cast<double>(axis.length) / static_cast<double>(size[axis.role]);
    for (auto& row : stored.matrix) {
      row[3] += row[axis.role] * (factor - 1) / 2;
      row[axis.role] *= factor;
    }
    axis.length = size[axis.role];
  }
  stored.description.world.isGiven = true;
}

}  // namespace inventor_cuda
