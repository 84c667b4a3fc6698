#pragma once

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/OutputFile.h"

namespace inventor_cuda {

/// Every sample is exact: no gamma is applied, and 16 bits stay 16. A palette becomes RGB or RGBA.
/// The matrix stands the picture upright, as its Exif orientation says.
Source openPng(Reading& reading);

/// Takes a UINT8 or UINT16 image. The first row is the top one, unless the array is a picture with another orientation.
void writePng(OutputFile& file, const ConstArrayView& array);

}  // namespace inventor_cuda
