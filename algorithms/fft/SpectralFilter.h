#pragma once

#include <cstdint>
#include <functional>

#include "algorithms/core/Boundary.h"
#include "algorithms/fft/Fft.h"
#include "algorithms/fft/Packing.h"

namespace inventor_cuda::algorithms {

/// Multiplies each spectrum of the batch by the one in `factors`. It may work in place.
void multiplySpectra(Stream stream, const FftShape& shape, const void* spectra, const void* factors, void* products);

/// The padded, periodic array that a source is placed in for its transform.
struct SpectralFrame {
  FftAxes axes{};
  Dimensions size{};
  Dimensions margin{};  ///< Before the source.
  Boundary boundary = Boundary::WRAP;

  bool operator==(const SpectralFrame&) const = default;
};

/// The forward transforms of a frame for a result, which is floating.
FftShape forwardShapeOf(const SpectralFrame& frame, const Layout& result);

/// What filterSpectrum() keeps between calls. With the source's spectrum at hand, a new factor costs one transform.
struct SpectralWorkspace {
  FftPlanner forward;
  FftPlanner inverse;
  Buffer spectrum;
  Buffer product;  ///< Separate from the spectrum, because the inverse transform destroys its input.
  Buffer packed;
  Buffer framed;
  Buffer work;
  std::uint64_t spectrumVersion = 0;
  SpectralFrame spectrumFrame;
};

/// Writes the product of a spectrum and a factor, with the 1 / size that the inverse transform leaves out.
using SpectrumMultiplier = std::function<void(const void* spectrum, void* product)>;

/// Places the source in the frame, which must have an axis to transform, and multiplies each spectrum. The result is
/// floating, of the source's size. `sourceVersion` is never 0, and must change when the source does.
void filterSpectrum(Stream stream, const ConstArrayView& source, std::uint64_t sourceVersion, const ArrayView& result,
                    const SpectralFrame& frame, const SpectrumMultiplier& multiply, SpectralWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
