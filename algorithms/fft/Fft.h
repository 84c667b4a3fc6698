#pragma once

#include "algorithms/fft/Packing.h"

namespace inventor_cuda::algorithms {

struct FftOptions {
  FftAxes axes{true, true, true};
  bool inverse = false;
  bool centered = false;  ///< The spectrum, whether it is the result or the source, has frequency zero in the middle.
};

/// What fft() keeps between calls, so that it neither plans nor allocates again.
struct FftWorkspace {
  FftPlanner planner;
  Buffer spectrum;
  Buffer work;
};

/// Transforms each component, scaled as numpy.fft.fftn and ifftn. The result is complex, of the source's precision.
void fft(Stream stream, const ConstArrayView& source, const ArrayView& result, const FftOptions& options,
         FftWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
