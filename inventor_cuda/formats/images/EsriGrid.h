#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"

/// The raster in text that GIS programs save as .asc, in ESRI's form or GRASS's: a few lines of keys, and the cells
/// from the north-west on.
namespace inventor_cuda {

bool startsAsEsriGrid(std::string_view start);
Source openEsriGrid(Reading& reading);

}  // namespace inventor_cuda
