#pragma once

#include "inventor_cuda/formats/Reading.h"
#include "inventor_cuda/formats/io/OutputFile.h"

namespace inventor_cuda {

/// Every sample is exact: no gamma is applied, and 16 bits stay 16. A palette becomes RGB or RGBA.
/// The top row comes first, and the matrix turns y over so that the picture stands upright.
HostArray readPng(Reading& reading);

/// Takes a UINT8 or UINT16 image. Its first row is the top one.
void writePng(OutputFile& file, const ConstArrayView& array);

}  // namespace inventor_cuda
