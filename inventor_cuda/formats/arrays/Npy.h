#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/Input.h"
#include "inventor_cuda/formats/io/OutputFile.h"
#include "inventor_cuda/formats/samples/SampleRuns.h"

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

inline constexpr std::string_view npySignature = "\x93NUMPY";

/// A last axis of 2 to 4 is the components, and axes before z are frames.
Source openNpy(Reading& reading);

/// The array that the options name, or else the largest.
Source openNpz(Reading& reading);

void writeNpy(OutputFile& file, const SampleRuns& array);

}  // namespace inventor_cuda
