#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "inventor_cuda/formats/io/Input.h"
#include "inventor_cuda/formats/io/OutputFile.h"

namespace inventor_cuda {

struct NpyHeader {
  std::string typeCode;  ///< Such as "f4", without the byte order.
  bool isBigEndian = false;
  bool isFortranOrder = false;
  std::vector<std::int64_t> shape;
};

/// Leaves the file at the first value.
NpyHeader readNpyHeader(Input& file);

/// For little-endian values in C order.
void writeNpyHeader(OutputFile& file, const std::string& typeCode, const std::vector<std::int64_t>& shape);

}  // namespace inventor_cuda
