#include "algorithms/fft/FftFilter.h"

#include "algorithms/fft/ColumnGain.h"

namespace inventor_cuda::algorithms {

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
  auto* apply = applyGain;
#ifdef INVENTOR_CUDA_HAS_CUDA
  frame.leavesLastAxis =
      hasColumnGain(stream.device(), forwardShapeOf(frame, result.layout.type, result.layout.components));
  if (frame.leavesLastAxis) apply = applyGainAlongColumns;
#endif
  const auto multiply = [&](const FftShape& shape, const void* spectrum, void* product) {
    apply(stream, shape, packed, spectrum, product);
  };
  filterSpectrum(stream, source, sourceVersion, result, frame, multiply, workspace);
}

}  // namespace inventor_cuda::algorithms
