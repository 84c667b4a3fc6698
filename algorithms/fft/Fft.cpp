#include "algorithms/fft/Fft.h"

namespace inventor_cuda::algorithms {

void fft(Stream stream, const ConstArrayView& source, const ArrayView& result, const FftOptions& options,
         FftWorkspace& workspace) {
  if (source.layout.sampleCount() == 0) return;
  const Packing packing(source.layout, options.axes);
  if (packing.transformsNothing()) return packing.pack(stream, source, result.data, result.layout.type, {});

  // Real data costs half: unpacking mirrors the missing half, and conjugates the whole for an inverse.
  const bool isReal = !isComplex(source.layout.type);
  const FftKind complexKind = options.inverse ? FftKind::INVERSE : FftKind::FORWARD;
  const FftShape shape = packing.shape(isReal ? FftKind::FROM_REAL : complexKind);
  const ElementType packedType = source.layout.asFloating().type;
  const Packing::Options before{.centered = options.centered && options.inverse};
  const Packing::Options after{.centered = options.centered && !options.inverse,
                               .scale = options.inverse ? 1 / static_cast<double>(shape.transformSize()) : 1,
                               .halved = isReal,
                               .conjugated = isReal && options.inverse};
  const bool packs = !packing.keepsOrder() || before.centered || packedType != source.layout.type;
  const bool unpacks = !packing.keepsOrder() || after.centered || isReal || options.inverse;

  Context& context = stream.context();
  void* const spectrum = unpacks ? workspace.spectrum.reserve(context, shape.spectrumBytes()) : result.data;
  void* const work = workspace.work.reserve(context, workspace.planner.prepare(context, shape));
  if (packs) packing.pack(stream, source, result.data, packedType, before);
  workspace.planner.execute(stream, packs ? result.data : source.data, spectrum, work);
  if (unpacks) packing.unpack(stream, spectrum, result, after);
}

}  // namespace inventor_cuda::algorithms
