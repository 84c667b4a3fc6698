#pragma once

#include "algorithms/fft/Gain.h"

namespace inventor_cuda::algorithms {

/// Whether applyGainAlongColumns() takes the shape: on a GPU, in single precision, with two or three axes of which the
/// last is a power of two that a block can hold.
bool hasColumnGain(const DeviceProperties& device, const FftShape& shape);

/// As applyGain(), for a spectrum that lacks the transform along the shape's last axis, as the result then does.
void applyGainAlongColumns(Stream stream, const FftShape& shape, const FilterResponse& response, const void* spectrum,
                           void* result);

}  // namespace inventor_cuda::algorithms
