#include "algorithms/fft/FftFilter.h"

#include "algorithms/fft/ColumnGain.h"
#include "algorithms/fft/StripFilter.h"

namespace inventor_cuda::algorithms {
namespace {

SpectralPasses quickestPasses(Stream stream, const FftShape& shape, const FilterResponse& response,
                              SpectralWorkspace& workspace) {
#ifdef INVENTOR_CUDA_HAS_CUDA
  if (!stream.isHost()) {
    if (auto passes = stripPasses(stream, shape, response, workspace)) return *std::move(passes);
    if (auto passes = columnGainPasses(stream, shape, response, workspace)) return *std::move(passes);
  }
#endif
  const auto multiply = [=](const void* spectrum, void* product) {
    applyGain(stream, shape, response, spectrum, product);
  };
  return libraryPasses(stream, shape, multiply, workspace);
}

}  // namespace

void fftFilter(Stream stream, const ConstArrayView& source, std::uint64_t sourceVersion, const ArrayView& result,
               const FftAxes& axes, Boundary boundary, const FilterResponse& response, SpectralWorkspace& workspace) {
  if (source.layout.sampleCount() == 0) return;
  const Packing packing(source.layout, axes);
  if (packing.transformsNothing())
    return packing.pack(stream, source, result.data, result.layout.type, {.scale = gainAtZero(response)});

  SpectralFrame frame{axes, source.layout.dimensions, {}, boundary};
  FilterResponse packed = response;
  for (int axis = 0; axis < 3; ++axis) {
    packed.spacing[axis] = response.spacing[packing.order()[axis]];
    if (boundary == Boundary::WRAP || !axes[axis] || frame.size[axis] == 1) continue;
    frame.margin[axis] = frame.size[axis] / 2;
    frame.size[axis] *= 2;
  }
  const SpectralPasses passes = quickestPasses(stream, forwardShapeOf(frame, result.layout), packed, workspace);
  filterSpectrum(stream, source, sourceVersion, result, frame, passes, workspace);
}

}  // namespace inventor_cuda::algorithms
