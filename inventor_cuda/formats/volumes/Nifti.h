#pragma once

#include <string_view>

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/OutputFile.h"
#include "inventor_cuda/formats/samples/SampleRuns.h"

namespace inventor_cuda {

bool startsAsNifti(std::string_view start);

/// NIfTI 1 and 2 and Analyze 7.5, as one file or as either file of a pair.
Source openNifti(Reading& reading);

/// NIfTI-1, or NIfTI-2 where a size or a far origin needs it.
void writeNifti(OutputFile& file, const SampleRuns& array);

}  // namespace inventor_cuda
