#pragma once

#include <string_view>

#include "inventor_cuda/formats/Reading.h"
#include "inventor_cuda/formats/io/OutputFile.h"

namespace inventor_cuda {

/// GeoTIFF's tags and keys. Its transformation is the one place in TIFF that holds a whole matrix.
enum GeoTiff {
  GEO_PIXEL_SCALE = 33550,
  GEO_TIE_POINTS = 33922,
  GEO_TRANSFORMATION = 34264,
  GEO_KEYS = 34735,
  GEO_RASTER_TYPE_KEY = 1025,
  GEO_PIXEL_IS_POINT = 2,
  GDAL_NO_DATA = 42113,
};

bool startsAsTiff(std::string_view start);

/// Pages are slices, unless the description of ImageJ, OME or tifffile makes some of them channels or frames.
HostArray readTiff(Reading& reading);

/// Uncompressed, with a page for each slice, and as BigTIFF where the size needs it.
void writeTiff(OutputFile& file, const ConstArrayView& array);

}  // namespace inventor_cuda
