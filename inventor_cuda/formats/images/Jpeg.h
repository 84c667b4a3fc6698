#pragma once

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

/// Grey or RGB. The Exif orientation goes into the matrix.
Source openJpeg(Reading& reading);

}  // namespace inventor_cuda
