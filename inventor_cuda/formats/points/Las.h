#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

inline bool startsAsLas(std::string_view start) { return start.starts_with("LASF"); }

/// LAS or LAZ: the vertices, or another array with a sample for each point.
Source openLas(Reading& reading);

}  // namespace inventor_cuda
