#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "interop/ArrayView.h"
#include "inventor_cuda/formats/images/TiffFile.h"

/// The tags of GeoTIFF and GDAL. GeoTIFF's transformation is the one place in TIFF that holds a whole matrix.
namespace inventor_cuda {

enum GeoTag {
  GEO_PIXEL_SCALE = 33550,
  GEO_TIE_POINTS = 33922,
  GEO_TRANSFORMATION = 34264,
  GEO_KEYS = 34735,
  GEO_DOUBLES = 34736,
  GEO_TEXTS = 34737,
  GDAL_METADATA = 42112,
  GDAL_NO_DATA = 42113,
};

/// The three tags that define a projection.
struct GeoKeys {
  static GeoKeys of(const TiffFile& tiff);
  /// Keys for writing. Integer indices name the corners of pixels on a map, and their centres otherwise.
  static GeoKeys of(const World& world);

  /// A file whose only key is PixelIsPoint is not a map: that is how we store any other array's matrix.
  World world() const;
  bool arePixelsPoints() const;
  std::optional<int> find(int key) const;

  std::vector<std::uint16_t> directory;  ///< Four numbers of header, and four for each key.
  std::vector<double> doubles;
  std::string texts;
};

std::optional<Matrix> geographicMatrixOf(const TiffFile& tiff, const GeoKeys& keys);

/// What GDAL says of a file's bands.
struct Bands {
  Bands(const TiffFile& tiff, int count);

  std::vector<double> scales;
  std::vector<double> offsets;
  std::vector<std::string> names;  ///< None if no band has one.
  std::string unit;                ///< Empty unless all bands that have one agree.
  std::optional<double> noData;
  std::string notes;
};

/// Empty if there is nothing to say.
std::string gdalMetadataWith(const std::vector<std::string>& bandNames, const std::string& notes);

}  // namespace inventor_cuda
