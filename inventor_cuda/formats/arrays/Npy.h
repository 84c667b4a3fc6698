#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/OutputFile.h"
#include "inventor_cuda/formats/samples/SampleRuns.h"

namespace inventor_cuda {

inline constexpr std::string_view npySignature = "\x93NUMPY";

/// A last axis of 2 to 4 is the components, and axes before z are frames.
Source openNpy(Reading& reading);

/// The array that the options name, or else the largest.
Source openNpz(Reading& reading);

void writeNpy(OutputFile& file, const SampleRuns& array);

}  // namespace inventor_cuda
