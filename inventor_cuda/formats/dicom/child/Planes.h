#pragma once

#include <gdcmFile.h>

#include "inventor_cuda/formats/dicom/Requests.h"

namespace inventor_cuda::dicom {

/// What a file's frames are of, and where they lie. It needs no pixels.
Header headerOf(const gdcm::File& file);

}  // namespace inventor_cuda::dicom
