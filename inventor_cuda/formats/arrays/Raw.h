#pragma once

#include "inventor_cuda/formats/Source.h"

namespace inventor_cuda {

/// Samples with no header that we know. The options describe them, or else a name such as skull_256x256x64_uint8.raw.
/// A file that holds several such arrays is a series of frames.
Source openRaw(Reading& reading);

}  // namespace inventor_cuda
