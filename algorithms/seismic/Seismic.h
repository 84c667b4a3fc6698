#pragma once

#include "algorithms/fft/FftPlan.h"

namespace inventor_cuda::algorithms {

enum class SeismicAttribute { HILBERT, ENVELOPE, PHASE, FREQUENCY };

struct SeismicWorkspace {
  /// For whole batches of traces, and for the last one.
  std::array<FftPlanner, 2> forward;
  std::array<FftPlanner, 2> inverse;
  Buffer spectrum;
  Buffer work;
  /// For traces whose length is not a quick FFT length.
  FftPlanner kernelPlanner;
  Buffer kernelSpectrum;
  Buffer padded;
  /// For the one-pass GPU kernel, which needs no FFT plans.
  Buffer tables;
  std::int64_t lengthOfTables = 0;

  Buffer phases;
  Buffer traces;
  Buffer attributes;
};

/// From the analytic signal of real data along `axis`, as scipy.signal.hilbert. A frequency is in cycles per unit of
/// `interval`.
void seismicAttribute(Stream stream, const ConstArrayView& source, const ArrayView& result, SeismicAttribute attribute,
                      int axis, double interval, SeismicWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
