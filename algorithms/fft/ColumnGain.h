#pragma once

#include <optional>

#include "algorithms/fft/Gain.h"
#include "algorithms/fft/SpectralFilter.h"

namespace inventor_cuda::algorithms {

/// For a CUDA device. The library leaves out the last axis, along which one kernel transforms, applies the gain and
/// transforms back. That takes single precision, and two or three axes of which the last is a power of two that a block
/// can hold.
std::optional<SpectralPasses> columnGainPasses(Stream stream, const FftShape& shape, const FilterResponse& response,
                                               SpectralWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
