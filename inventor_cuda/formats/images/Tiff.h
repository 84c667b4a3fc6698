#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/OutputFile.h"
#include "inventor_cuda/formats/samples/SampleRuns.h"

namespace inventor_cuda {

bool startsAsTiff(std::string_view start);

/// Pages are slices, unless the description of ImageJ, OME or tifffile makes some of them channels or frames.
Source openTiff(Reading& reading);

/// Writes uncompressed, with a page for each slice, and as BigTIFF if the size needs it. Channels get a page each. The
/// description is ImageJ's, or OME-XML if that loses less information.
void writeTiff(OutputFile& file, const SampleRuns& array);
void writeOmeTiff(OutputFile& file, const SampleRuns& array);

}  // namespace inventor_cuda
