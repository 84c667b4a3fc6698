#pragma once

#include <optional>

#include "algorithms/fft/Gain.h"
#include "algorithms/fft/SpectralFilter.h"

namespace inventor_cuda::algorithms {

/// For a CUDA device. Our own kernels make one pass along the last axis, and two along each other one. That takes real
/// values in single precision, and two or three axes that are all powers of two that a block can hold.
std::optional<SpectralPasses> stripPasses(Stream stream, const FftShape& shape, const FilterResponse& response,
                                          SpectralWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
