#include "algorithms/fft/FftFilter.h"

#include <algorithm>

namespace inventor_cuda::algorithms {

void fftFilter(Stream stream, const ConstArrayView& source, std::uint64_t sourceVersion, const ArrayView& result,
               const FftAxes& axes, const FilterResponse& response, FftFilterWorkspace& workspace) {
  if (source.layout.sampleCount() == 0) return;
  const Packing packing(source.layout, axes);
  const ElementType type = result.layout.type;
  if (packing.transformsNothing())
    return packing.pack(stream, source, result.data, type, {.scale = gainAtZero(response)});

  Context& context = stream.context();
  const FftShape forward = packing.shape(isComplex(type) ? FftKind::FORWARD : FftKind::FROM_REAL);
  const FftShape inverse = packing.shape(isComplex(type) ? FftKind::INVERSE : FftKind::TO_REAL);
  void* const spectrum = workspace.spectrum.reserve(context, forward.spectrumBytes());
  void* const packed =
      packing.keepsOrder() ? result.data : workspace.packed.reserve(context, result.layout.byteCount());
  void* const product = isComplex(type) ? packed : workspace.product.reserve(context, forward.spectrumBytes());
  void* const work = workspace.work.reserve(
      context, std::max(workspace.forward.prepare(context, forward), workspace.inverse.prepare(context, inverse)));

  if (workspace.spectrumVersion != sourceVersion || workspace.spectrumAxes != axes) {
    const bool packs = !packing.keepsOrder() || type != source.layout.type;
    if (packs) packing.pack(stream, source, packed, type, {});
    workspace.forward.execute(stream, packs ? packed : source.data, spectrum, work);
    workspace.spectrumVersion = sourceVersion;
    workspace.spectrumAxes = axes;
  }
  applyGain(stream, forward, response, spectrum, product);
  workspace.inverse.execute(stream, product, packed, work);
  if (!packing.keepsOrder()) packing.unpack(stream, packed, result, {});
}

}  // namespace inventor_cuda::algorithms
