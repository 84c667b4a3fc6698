#include "algorithms/core/Complex.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/fft/Gain.h"
#include "algorithms/fft/RadialGain.h"

#ifdef __CUDACC__
#include "algorithms/fft/WideGain.cuh"
#endif

namespace inventor_cuda::algorithms {
namespace {

template <class Real>
struct ApplyGain {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t plane) const {
    const std::int64_t index = (plane * size[1] + y) * size[0] + x;
    result[index] = spectrum[index] * gain(x, y, plane % size[2]);
  }

  RadialGain<Real> gain;
  Dimensions size;
  const Complex<Real>* spectrum;
  Complex<Real>* result;
};

template <class Real>
void applyGainAs(Stream stream, const FftShape& shape, const FilterResponse& response, const void* spectrum,
                 void* result) {
  const ApplyGain<Real> operation{RadialGain<Real>(shape, response),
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

double gainAtZero(const FilterResponse& response) { return RadialGain<double>({}, response)(0, 0, 0); }

void applyGain(Stream stream, const FftShape& shape, const FilterResponse& response, const void* spectrum,
               void* result) {
  (shape.isDoublePrecision ? applyGainAs<double> : applyGainAs<float>)(stream, shape, response, spectrum, result);
}

}  // namespace inventor_cuda::algorithms
