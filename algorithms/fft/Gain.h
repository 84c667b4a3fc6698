#pragma once

#include "algorithms/fft/FftPlan.h"

namespace inventor_cuda::algorithms {

enum class FilterMode { LOW_PASS, HIGH_PASS, BAND_PASS, BAND_STOP };
enum class FilterProfile { GAUSSIAN, BUTTERWORTH, IDEAL };

/// A gain that depends on the radial frequency. Cutoffs are in cycles per unit of `spacing`.
struct FilterResponse {
  FilterMode mode = FilterMode::LOW_PASS;
  FilterProfile profile = FilterProfile::GAUSSIAN;
  double cutoff = 0.1;
  double highCutoff = 0.25;
  double order = 2;
  /// Between samples. For applyGain() it is along the axes of the transform, and otherwise along x, y and z.
  std::array<double, 3> spacing{1, 1, 1};
};

double gainAtZero(const FilterResponse& response);

/// Multiplies the spectrum of `shape` by the gain, and by the 1 / size that the inverse transform leaves out.
void applyGain(Stream stream, const FftShape& shape, const FilterResponse& response, const void* spectrum,
               void* result);

}  // namespace inventor_cuda::algorithms
