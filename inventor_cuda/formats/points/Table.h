#pragma once

#include <string_view>

#include "inventor_cuda/formats/Reading.h"

namespace inventor_cuda {

/// Whether text has nothing but rows of numbers below a title or a header. Other formats in text have more.
bool startsAsTable(std::string_view start);

/// CSV, XYZ and their kin: the points, another array that columns make, or "table", which is all numbers as an image.
HostArray readTable(Reading& reading);

}  // namespace inventor_cuda
