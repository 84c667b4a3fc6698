#pragma once

#include <array>
#include <cstdint>

#include "algorithms/convolution/Convolution.h"
#include "algorithms/convolution/Gaussian.h"
#include "algorithms/fft/FftFilter.h"
#include "algorithms/reduce/Reduce.h"

namespace inventor_cuda::algorithms {

/// Steps of Richardson-Lucy, with mirrored edges.
struct Deconvolution {
  /// Real. Negative samples count as 0, and those that are not finite are holes, which the steps leave out.
  ConstArrayView observed;
  std::uint64_t observedVersion = 0;
  /// What earlier steps gave, in the result's layout. Without it the steps start from `observed`.
  const void* estimate = nullptr;
  /// Real, of one component, with its middle at half its size. If it has no data, a Gaussian of `sigma` is used.
  ConstArrayView psf;
  std::uint64_t psfVersion = 0;
  std::array<double, 3> sigma{};
  bool inOnePass = false;  ///< As gaussian() takes it.
  int steps = 0;
  /// If false, holes keep their estimates for further steps, and are not set to NaN.
  bool isLast = true;
};

struct DeconvolutionWorkspace {
  FiniteSummary summary;
  Buffer observed;
  Buffer blurred;
  Buffer ratios;
  GaussianWorkspace gaussian;
  ConvolutionWorkspace convolution;
  std::uint64_t blurs = 0;

  std::uint64_t psfVersion = 0;
  Buffer psf;
  Dimensions psfSize{};
  Dimensions peakOffset{};  ///< The PSF's peak, from its middle, in whole samples.
  bool isSymmetric = false;

  FftFilter cosines;
  Buffer gains;
  Dimensions gainsSize{};
};

/// The result has the layout `observed.layout.asFloating()`. Returns the least of the observed samples.
/// Throws an Error for a PSF that is not finite, or has no weight above 0.
double deconvolve(Stream stream, const Deconvolution& task, const ArrayView& result, DeconvolutionWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
