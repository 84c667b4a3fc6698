#include "algorithms/fft/SpectralFilter.h"

#include <algorithm>

#include "algorithms/extract/Extract.h"

namespace inventor_cuda::algorithms {

FftShape forwardShapeOf(const SpectralFrame& frame, const Layout& result) {
  return Packing({result.type, frame.size, result.components}, frame.axes)
      .shape(isComplex(result.type) ? FftKind::FORWARD : FftKind::FROM_REAL);
}

void filterSpectrum(Stream stream, const ConstArrayView& source, std::uint64_t sourceVersion, const ArrayView& result,
                    const SpectralFrame& frame, const SpectrumMultiplier& multiply, SpectralWorkspace& workspace) {
  Context& context = stream.context();
  const ElementType type = result.layout.type;
  const bool isFramed = frame.size != source.layout.dimensions;
  const Layout layout{type, frame.size, source.layout.components};
  const Packing packing(layout, frame.axes);
  const bool packs = !packing.keepsOrder() || type != source.layout.type;

  const ArrayView whole = isFramed ? ArrayView{workspace.framed.reserve(context, layout.byteCount()), layout} : result;
  // A padded source already occupies `whole`, so its packed form needs a buffer of its own.
  void* const packed =
      !packing.keepsOrder() || (packs && isFramed) ? workspace.packed.reserve(context, layout.byteCount()) : whole.data;

  const FftShape forward = forwardShapeOf(frame, result.layout);
  FftShape inverse = forward;
  inverse.kind = forward.isReal() ? FftKind::TO_REAL : FftKind::INVERSE;
  void* const spectrum = workspace.spectrum.reserve(context, forward.spectrumBytes());
  void* const work = workspace.work.reserve(
      context, std::max(workspace.forward.prepare(context, forward), workspace.inverse.prepare(context, inverse)));

  if (workspace.spectrumVersion != sourceVersion || workspace.spectrumFrame != frame) {
    const ArrayView padded{whole.data, layout.as(source.layout.type)};
    if (isFramed)
      extract(stream, source, padded, {-frame.margin[0], -frame.margin[1], -frame.margin[2]}, {1, 1, 1},
              frame.boundary);
    const ConstArrayView periodic = isFramed ? padded : source;
    if (packs) packing.pack(stream, periodic, packed, type, {});
    workspace.forward.execute(stream, packs ? packed : periodic.data, spectrum, work);
    workspace.spectrumVersion = sourceVersion;
    workspace.spectrumFrame = frame;
  }
  void* const values = packing.keepsOrder() ? whole.data : packed;
  void* const product = forward.isReal() ? workspace.product.reserve(context, forward.spectrumBytes()) : values;
  multiply(spectrum, product);
  workspace.inverse.execute(stream, product, values, work);
  if (!packing.keepsOrder()) packing.unpack(stream, packed, whole, {});
  if (isFramed) extract(stream, whole, result, frame.margin);
}

}  // namespace inventor_cuda::algorithms
