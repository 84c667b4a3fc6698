#pragma once

#include <vector>

#include "inventor_cuda/formats/points/Columns.h"
#include "inventor_cuda/formats/points/NumberReader.h"
#include "inventor_cuda/formats/points/TableShape.h"

namespace inventor_cuda {

/// The wanted cells of all rows, row by row. `file` is at its start.
std::vector<double> readRows(Input& file, const TableShape& shape, const Columns::Group& wanted, NumberReader& numbers,
                             FileFacts& facts);

}  // namespace inventor_cuda
