#pragma once

#include <cstdint>

#include "algorithms/fft/Gain.h"
#include "algorithms/fft/SpectralFilter.h"

namespace inventor_cuda::algorithms {

/// Filters each component as filterSpectrum() does. Any boundary but WRAP doubles the length of the axes,
/// which is exact for REFLECT, and does not depend on the response.
void fftFilter(Stream stream, const ConstArrayView& source, std::uint64_t sourceVersion, const ArrayView& result,
               const FftAxes& axes, Boundary boundary, const FilterResponse& response, SpectralWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
