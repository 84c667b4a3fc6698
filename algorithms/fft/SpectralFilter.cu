#include "algorithms/core/Complex.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/fft/SpectralFilter.h"

namespace inventor_cuda::algorithms {
namespace {

template <class Real>
struct MultiplySpectra {
  PORTABLE void operator()(std::int64_t bin, std::int64_t transform, std::int64_t /*z*/) const {
    product[transform * bins + bin] = spectrum[transform * bins + bin] * factors[bin];
  }

  const Complex<Real>* spectrum;
  const Complex<Real>* factors;
  Complex<Real>* product;
  std::int64_t bins;
};

template <class Real>
void multiplyAs(Stream stream, const FftShape& shape, const void* spectra, const void* factors, void* products) {
  using Bin = Complex<Real>;
  const std::int64_t bins = shape.spectrumCount() / shape.batch;
  forEach(stream, {bins, shape.batch, 1},
          MultiplySpectra<Real>{static_cast<const Bin*>(spectra), static_cast<const Bin*>(factors),
                                static_cast<Bin*>(products), bins});
}

}  // namespace

void multiplySpectra(Stream stream, const FftShape& shape, const void* spectra, const void* factors, void* products) {
  (shape.isDoublePrecision ? multiplyAs<double> : multiplyAs<float>)(stream, shape, spectra, factors, products);
}

}  // namespace inventor_cuda::algorithms
