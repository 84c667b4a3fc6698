#pragma once

#include <string_view>

#include "inventor_cuda/formats/Reading.h"

/// The raster in text that GIS programs save as .asc: a few lines of keys, and the cells from the north-west on.
namespace inventor_cuda {

bool startsAsEsriGrid(std::string_view start);
HostArray readEsriGrid(Reading& reading);

}  // namespace inventor_cuda
