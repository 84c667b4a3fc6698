#pragma once

#include <cmath>
#include <limits>

#include "algorithms/core/Portable.h"
#include "algorithms/fft/Gain.h"

namespace inventor_cuda::algorithms {

/// A response at the bins of a shape, times the 1 / size that the inverse transform leaves out.
template <class Real>
class RadialGain {
 public:
  RadialGain(const FftShape& shape, const FilterResponse& response)
      : mode_(response.mode),
        profile_(response.profile),
        order_(static_cast<Real>(response.order)),
        perCutoffSquared_(inverseSquare(response.cutoff * response.spacing[0])),
        perHighCutoffSquared_(inverseSquare(response.highCutoff * response.spacing[0])),
        scale_(static_cast<Real>(1 / static_cast<double>(shape.transformSize()))),
        lengths_(shape.lengths) {
    // In cycles per step of the first axis, so that no unit of length overflows a float.
    for (int axis = 0; axis < shape.rank; ++axis)
      binWidths_[axis] =
          static_cast<Real>(response.spacing[0] / response.spacing[axis] / static_cast<double>(lengths_[axis]));
  }

  template <class Index>
  PORTABLE Real operator()(Index x, Index y, Index z) const {
    return at(squared(x, 0) + (squared(y, 1) + squared(z, 2)));
  }

  PORTABLE Real at(Real frequencySquared) const {
    const Real low = lowPass(frequencySquared * perCutoffSquared_);
    if (mode_ == FilterMode::LOW_PASS) return scale_ * low;
    if (mode_ == FilterMode::HIGH_PASS) return scale_ * (1 - low);
    const Real band = lowPass(frequencySquared * perHighCutoffSquared_) * (1 - low);
    return scale_ * (mode_ == FilterMode::BAND_PASS ? band : 1 - band);
  }

  /// Whether all that passes of this frequency and higher ones is less than the rounding of the input.
  PORTABLE bool isNegligibleFrom(Real frequencySquared) const {
    if (mode_ != FilterMode::LOW_PASS && mode_ != FilterMode::BAND_PASS) return false;
    const Real edge = mode_ == FilterMode::LOW_PASS ? perCutoffSquared_ : perHighCutoffSquared_;
    return lowPass(frequencySquared * edge) < std::numeric_limits<Real>::epsilon() / 2;
  }

  PORTABLE Real binWidth(int axis) const { return binWidths_[axis]; }

  /// One axis's share of the squared frequency.
  template <class Index>
  PORTABLE Real squared(Index bin, int axis) const {
    const Real frequency =
        static_cast<Real>(lesserOf(bin, static_cast<Index>(lengths_[axis]) - bin)) * binWidths_[axis];
    return frequency * frequency;
  }

 private:
  /// Finite, so that frequency zero stays zero under the tiniest cutoff.
  static Real inverseSquare(double cutoff) { return static_cast<Real>(lesserOf(1 / (cutoff * cutoff), 1e37)); }

  /// `ratio` is (f / cutoff)².
  PORTABLE Real lowPass(Real ratio) const {
    // A cutoff is a float, so a bin that lies on it as the user wrote it may seem to lie just beyond.
    if (profile_ == FilterProfile::IDEAL) return ratio <= static_cast<Real>(1 + 1e-6) ? 1 : 0;
    if (profile_ == FilterProfile::BUTTERWORTH) return 1 / (1 + power(ratio));
    // Far below rounding. Going on would fill the spectrum with denormal numbers, which slow a CPU down.
    constexpr Real negligible = sizeof(Real) == sizeof(float) ? 100 : 1000;
    return ratio < negligible ? std::exp(ratio * static_cast<Real>(-0.5)) : 0;
  }

  PORTABLE Real power(Real ratio) const {
    if (order_ == 1) return ratio;
    if (order_ == 2) return ratio * ratio;
    return std::exp2(order_ * std::log2(ratio));
  }

  FilterMode mode_;
  FilterProfile profile_;
  Real order_;
  Real perCutoffSquared_;
  Real perHighCutoffSquared_;
  Real scale_;
  Dimensions lengths_;
  std::array<Real, 3> binWidths_{};
};

}  // namespace inventor_cuda::algorithms
