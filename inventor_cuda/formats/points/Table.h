#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/OutputFile.h"

namespace inventor_cuda {

/// Whether text has nothing but rows of numbers below a title or a header. Other formats in text have more.
bool startsAsTable(std::string_view start);

/// CSV, XYZ and their kin: the points, another array that columns make, or "table", which is all numbers as an image.
Source openTable(Reading& reading);

/// A table or an image with a line for each row, or a list of samples with a line for each. Names make a header.
void writeCsv(OutputFile& file, const ConstArrayView& array);

}  // namespace inventor_cuda
