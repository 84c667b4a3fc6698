#pragma once

#include "inventor_cuda/formats/Source.h"
#include "inventor_cuda/formats/io/OutputFile.h"
#include "inventor_cuda/formats/samples/SampleRuns.h"

namespace inventor_cuda {

/// An anatomical space is turned into right-anterior-superior, which is NIfTI's, so that scans of both formats overlay.
Source openNrrd(Reading& reading);

void writeNrrd(OutputFile& file, const SampleRuns& array);

}  // namespace inventor_cuda
