#pragma once

#include "inventor_cuda/formats/Reading.h"

namespace inventor_cuda {

/// Grey or RGB. The Exif orientation goes into the matrix.
HostArray readJpeg(Reading& reading);

}  // namespace inventor_cuda
