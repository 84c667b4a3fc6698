#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "inventor_cuda/formats/images/TiffFile.h"
#include "inventor_cuda/formats/images/TiffPage.h"
#include "inventor_cuda/formats/samples/StoredArray.h"

namespace inventor_cuda {

/// ImageJ's lists of lookup tables and the like, and their lengths.
enum ImageJTag { IMAGEJ_LENGTHS = 50838, IMAGEJ_METADATA = 50839 };

/// The start of the description in files from Aperio slide scanners.
inline constexpr std::string_view aperioSignature = "Aperio ";

/// What ImageJ, OME, tifffile or Aperio has written into a TIFF file's description.
struct TiffStack {
  /// `tiff` is at its first page, whose width, height and samples to a pixel are `pageSize`.
  TiffStack(const TiffFile& tiff, const Dimensions& pageSize, std::int64_t directoryCount, Reading& reading);

  std::int64_t pageCount() const;
  /// Up to four channels are the components. More are frames, or slices if there are no others: that is also how
  /// tifffile labels a plain stack for ImageJ.
  StoredAxis channelAxis(std::int64_t channels, std::int64_t slices) const;

  bool mayHaveComponents;
  /// The axes that the pages run through, the fastest first. Empty if the description does not say.
  std::vector<StoredAxis> axes;
  /// The directory of each page in that order. Empty if the pages follow one another.
  std::vector<std::int64_t> directories;
  /// Whether the samples of all pages may follow those of the first, with no directories of their own.
  bool mayLackDirectories = false;
  /// 0 where it does not say.
  std::array<double, 3> spacing{};
  /// Empty where it does not say.
  std::array<std::string, 3> units;
  std::vector<std::string> names;
  std::string valueUnit;
  std::vector<Color> colors;

  bool isFromImageJ = false;
  /// ImageJ's function from a stored number to its physical value, if there is one.
  std::function<double(double)> calibration;
  /// Whether that function only takes off the 32768 that ImageJ adds to signed numbers.
  bool isSigned = false;
};

/// The width, the height and the samples to a pixel of the current page.
Dimensions pageSizeOf(const TiffFile& tiff);

/// Offers the levels that all of the full pages have. If the options pick a smaller one, its pages take their place,
/// and `stored` gets its size and its matrix.
void chooseTiffLevel(Reading& reading, const FileInput& file, std::vector<TiffPage>& pages, StoredArray& stored);

}  // namespace inventor_cuda
