#pragma once

#include "algorithms/fft/FftPlan.h"

namespace inventor_cuda::algorithms {

/// Multiplies each spectrum of the batch by the one in `factors`. It may work in place.
void multiplySpectra(Stream stream, const FftShape& shape, const void* spectra, const void* factors, void* products);

}  // namespace inventor_cuda::algorithms
