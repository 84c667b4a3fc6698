#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "algorithms/convolution/Correlate.h"
#include "algorithms/fft/SpectralFilter.h"

namespace inventor_cuda::algorithms {

inline constexpr std::int64_t maxKernelElements = 1 << 30;

/// What the FFT method costs for each sample of its padded array, in taps of the direct method.
inline constexpr double tapsWorthAnFft = 256;

/// The precision in which a transform of the source is accurate.
enum class TransformNeed { ANY, DOUBLE, NONE_WILL_DO };

struct Convolution {
  ConstArrayView source;
  /// Real, of one component, and not empty.
  ConstArrayView kernel;
  /// Never 0. Each must differ from its value in the last call if its array has changed.
  std::uint64_t sourceVersion = 0;
  std::uint64_t kernelVersion = 0;
  /// Whether the kernel is a line, to be applied along each axis.
  bool isSeparable = false;
  Boundary boundary = Boundary::REFLECT;
  /// Set this if it is known, to save a pass over the source.
  std::optional<TransformNeed> need;
};

struct ConvolutionWorkspace {
  Buffer weights;
  Buffer scratch;

  Buffer survey;
  Buffer surveyScratch;
  TransformNeed need = TransformNeed::ANY;
  std::uint64_t needVersion = 0;
  SpectralWorkspace spectral;
  FftPlanner kernelPlanner;
  Buffer kernelSpectrum;
  Buffer kernelWork;
  std::uint64_t kernelVersion = 0;
  FftShape kernelShape;

  Buffer tileSpectrum;
  std::uint64_t tileKernelVersion = 0;
  int tileSide = 0;

  /// For floats that need transforms in double precision.
  Buffer wideSource;
  Buffer wideResult;
  std::unique_ptr<ConvolutionWorkspace> wide;
};

/// Waits for the device.
TransformNeed findTransformNeed(Stream stream, const ConstArrayView& source, ConvolutionWorkspace& workspace);

/// An estimate of the most memory that the workspace takes.
std::size_t convolutionWorkBytes(const Layout& result, const Dimensions& kernel, bool isSeparable);

/// As scipy.ndimage.convolve, by the direct or the FFT method. The result has the layout `source.layout.asFloating()`.
void convolve(Stream stream, const Convolution& task, const ArrayView& result, ConvolutionWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
