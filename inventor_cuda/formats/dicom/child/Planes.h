#pragma once

#include <gdcmFile.h>

#include "inventor_cuda/formats/dicom/Requests.h"

namespace inventor_cuda::dicom {

/// What a file's frames show, and where they lie. This needs no pixel data.
Header headerOf(const gdcm::File& file);

}  // namespace inventor_cuda::dicom
