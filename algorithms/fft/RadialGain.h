#pragma once

#include <cmath>

#include "algorithms/core/Portable.h"

namespace inventor_cuda::algorithms {

enum class FilterMode { LOW_PASS, HIGH_PASS, BAND_PASS, BAND_STOP };
enum class FilterProfile { GAUSSIAN, BUTTERWORTH, IDEAL };

/// A gain that depends on the radial frequency.
template <class Real>
struct RadialGain {
  PORTABLE Real at(Real frequencySquared) const {
    const Real low = lowPass(frequencySquared * perCutoffSquared);
    return combine(low, isBand() ? lowPass(frequencySquared * perHighCutoffSquared) : 0);
  }

  PORTABLE bool isBand() const { return mode == FilterMode::BAND_PASS || mode == FilterMode::BAND_STOP; }

  /// From the low-passes at the two cutoffs.
  PORTABLE Real combine(Real low, Real high) const {
    if (mode == FilterMode::LOW_PASS) return scale * low;
    if (mode == FilterMode::HIGH_PASS) return scale * (1 - low);
    return scale * (mode == FilterMode::BAND_PASS ? high * (1 - low) : 1 - high * (1 - low));
  }

  /// `ratio` is (f / cutoff)².
  PORTABLE Real lowPass(Real ratio) const {
    // A cutoff is a float, so a bin that lies on it as the user wrote it may seem to lie just beyond.
    if (profile == FilterProfile::IDEAL) return ratio <= static_cast<Real>(1 + 1e-6) ? 1 : 0;
    if (profile == FilterProfile::BUTTERWORTH) return 1 / (1 + power(ratio));
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(Real) == sizeof(float)) return __expf(-0.5F * ratio);
#endif
    // Far below rounding. Going on would fill the spectrum with denormal numbers, which slow a CPU down.
    constexpr Real negligible = sizeof(Real) == sizeof(float) ? 50 : 200;
    return ratio < negligible ? std::exp(ratio * static_cast<Real>(-0.5)) : 0;
  }

  PORTABLE Real power(Real ratio) const {
    if (order == 1) return ratio;
    if (order == 2) return ratio * ratio;
    return std::exp2(order * std::log2(ratio));
  }

  FilterMode mode;
  FilterProfile profile;
  Real order;
  Real perCutoffSquared;
  Real perHighCutoffSquared;
  Real scale;
};

}  // namespace inventor_cuda::algorithms
