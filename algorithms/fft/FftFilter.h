#pragma once

#include <cstdint>

#include "algorithms/fft/Gain.h"
#include "algorithms/fft/Packing.h"

namespace inventor_cuda::algorithms {

/// What fftFilter() keeps between calls. With the source's spectrum at hand, a new response costs one transform.
struct FftFilterWorkspace {
  FftPlanner forward;
  FftPlanner inverse;
  Buffer spectrum;
  Buffer product;  ///< Apart from the spectrum, because the inverse transform destroys its input.
  Buffer packed;
  Buffer work;
  std::uint64_t spectrumVersion = 0;
  FftAxes spectrumAxes{};
};

/// Filters each component of periodic data. The result has the layout `source.layout.asFloating()`.
/// `sourceVersion` is not 0, and differs from the last call's if the source does.
void fftFilter(Stream stream, const ConstArrayView& source, std::uint64_t sourceVersion, const ArrayView& result,
               const FftAxes& axes, const FilterResponse& response, FftFilterWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
