#include <cmath>

#include "algorithms/core/Complex.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/fft/Gain.h"

#ifdef __CUDACC__
#include "algorithms/fft/WideGain.cuh"
#endif

namespace inventor_cuda::algorithms {
namespace {

template <class Real>
class Gain {
 public:
  Gain(const FftShape& shape, const FilterResponse& response)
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
    const Real frequencySquared = squared(x, 0) + (squared(y, 1) + squared(z, 2));
    const Real low = lowPass(frequencySquared * perCutoffSquared_);
    if (mode_ == FilterMode::LOW_PASS) return scale_ * low;
    if (mode_ == FilterMode::HIGH_PASS) return scale_ * (1 - low);
    const Real band = lowPass(frequencySquared * perHighCutoffSquared_) * (1 - low);
    return scale_ * (mode_ == FilterMode::BAND_PASS ? band : 1 - band);
  }

 private:
  /// Finite, so that frequency zero stays zero under the tiniest cutoff.
  static Real inverseSquare(double cutoff) { return static_cast<Real>(lesserOf(1 / (cutoff * cutoff), 1e37)); }

  template <class Index>
  PORTABLE Real squared(Index bin, int axis) const {
    const Real frequency =
        static_cast<Real>(lesserOf(bin, static_cast<Index>(lengths_[axis]) - bin)) * binWidths_[axis];
    return frequency * frequency;
  }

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

template <class Real>
struct ApplyGain {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t plane) const {
    const std::int64_t index = (plane * size[1] + y) * size[0] + x;
    result[index] = spectrum[index] * gain(x, y, plane % size[2]);
  }

  Gain<Real> gain;
  Dimensions size;
  const Complex<Real>* spectrum;
  Complex<Real>* result;
};

template <class Real>
void applyGainAs(Stream stream, const FftShape& shape, const FilterResponse& response, const void* spectrum,
                 void* result) {
  const ApplyGain<Real> operation{Gain<Real>(shape, response),
                                  {shape.spectrumWidth(), shape.lengths[1], shape.lengths[2]},
                                  static_cast<const Complex<Real>*>(spectrum),
                                  static_cast<Complex<Real>*>(result)};
#ifdef __CUDACC__
  if (!stream.isHost() && shape.spectrumCount() <= maxWideGainCount) {
    return applyWideGain(stream, shape, operation.gain, operation.spectrum, operation.result);
  }
#endif
  forEach(stream, {operation.size[0], operation.size[1], operation.size[2] * shape.batch}, operation);
}

}  // namespace

double gainAtZero(const FilterResponse& response) { return Gain<double>({}, response)(0, 0, 0); }

void applyGain(Stream stream, const FftShape& shape, const FilterResponse& response, const void* spectrum,
               void* result) {
  (shape.isDoublePrecision ? applyGainAs<double> : applyGainAs<float>)(stream, shape, response, spectrum, result);
}

}  // namespace inventor_cuda::algorithms
