#pragma once

#include <string_view>

#include "inventor_cuda/formats/Files.h"
#include "inventor_cuda/formats/HostArray.h"

namespace inventor_cuda {

inline constexpr std::string_view npySignature = "\x93NUMPY";

/// A last axis of 2 to 4 is the components. Booleans become UINT8, halves FLOAT, and 64-bit integers DOUBLE.
HostArray readNpy(InputFile& file);

void writeNpy(OutputFile& file, const ConstArrayView& array);

}  // namespace inventor_cuda
