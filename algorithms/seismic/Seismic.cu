#include <algorithm>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/extract/Extract.h"
#include "algorithms/fft/Packing.h"
#include "algorithms/fft/SpectralFilter.h"
#include "algorithms/seismic/Attributes.h"

#ifdef __CUDACC__
#include "algorithms/fft/WideGain.cuh"
#include "algorithms/seismic/TraceKernel.cuh"
#endif

namespace inventor_cuda::algorithms {
namespace {

/// Shifts the phase of each frequency by a quarter turn, and removes 0 and Nyquist, which have no quadrature part.
template <class Real>
struct HilbertFactor {
  template <class Index>
  PORTABLE Complex<Real> operator()(Index bin, Index /*y*/, Index /*z*/) const {
    return {0, bin == 0 || bin == static_cast<Index>(nyquist) ? 0 : -scale};
  }

  std::int64_t nyquist;
  Real scale;
};

template <class Real>
struct TurnSpectrum {
  PORTABLE void operator()(std::int64_t bin, std::int64_t trace, std::int64_t z) const {
    spectrum[trace * bins + bin] = spectrum[trace * bins + bin] * factor(bin, trace, z);
  }

  HilbertFactor<Real> factor;
  Complex<Real>* spectrum;
  std::int64_t bins;
};

/// Writes the Hilbert kernel into a frame that is long enough for the convolution not to wrap around.
template <class Real>
struct WriteHilbertKernel {
  PORTABLE void operator()(std::int64_t index) const {
    const std::int64_t lag = lesserOf(index, frame - index);
    const double weight = lag == 0 || lag >= length ? 0 : hilbertWeight(lag, length) / static_cast<double>(frame);
    kernel[index] = static_cast<Real>(lag == index ? weight : -weight);
  }

  Real* kernel;
  std::int64_t length;
  std::int64_t frame;
};

template <class Real>
struct Combine {
  PORTABLE void operator()(std::int64_t index) const { result[index] = attribute(values[index], result[index]); }

  const Real* values;
  Real* result;  ///< Holds the Hilbert transform at first.
  AttributeOfSample attribute;
};

template <class Real>
class TraceBatches {
 public:
  TraceBatches(Stream stream, std::int64_t length, std::int64_t traces, SeismicWorkspace& workspace)
      : stream_(stream),
        length_(length),
        frame_(quickFftLength(length) == length ? length : quickFftLength(2 * length - 1)),
        traces_(traces),
        workspace_(&workspace) {
    // A batch is small enough to stay in the cache between the passes. Batches start aligned for cuFFT.
    const std::int64_t batchBytes = stream.isHost() ? 1 << 22 : 1 << 24;
    batch_ = std::min(std::max<std::int64_t>(batchBytes / static_cast<std::int64_t>(frame_ * sizeof(Real)) / 4, 1) * 4,
                      traces);
  }

  void run(const Real* allValues, Real* allResults, SeismicAttribute attribute, double interval) {
    const bool isFrequency = attribute == SeismicAttribute::FREQUENCY;
    if (!takesOnePass()) preparePlans();
    if (takesOnePass() && !isFrequency) batch_ = traces_;
    Real* const phases =
        isFrequency ? workspace_->phases.reserveFor<Real>(stream_.context(), batch_ * length_) : nullptr;
    for (std::int64_t first = 0; first < traces_; first += batch_) {
      Real* const result = allResults + first * length_;
      const std::int64_t count = std::min(batch_, traces_ - first);
      runBatch(allValues + first * length_, isFrequency ? phases : result, count, {attribute});
      if (isFrequency)
        forEach(stream_, {length_, count, 1},
                Frequency<Real>{phases, result, length_, static_cast<Real>(0.5 / std::numbers::pi / interval)});
    }
  }

 private:
  bool takesOnePass() const {
#ifdef __CUDACC__
    return !stream_.isHost() && std::is_same_v<Real, float> && pairsFor(length_) <= mostTracePairs;
#else
    return false;
#endif
  }

  void preparePlans() const {
    Context& context = stream_.context();
    std::size_t workBytes = 0;
    for (const std::int64_t count : {batch_, traces_ % batch_}) {
      if (count == 0) continue;
      workBytes =
          std::max({workBytes, workspace_->forward[count < batch_].prepare(context, shapeOf(FftKind::FROM_REAL, count)),
                    workspace_->inverse[count < batch_].prepare(context, shapeOf(FftKind::TO_REAL, count))});
    }
    const FftShape one = shapeOf(FftKind::FROM_REAL, 1);
    if (frame_ != length_) workBytes = std::max(workBytes, workspace_->kernelPlanner.prepare(context, one));
    void* const work = workspace_->work.reserve(context, workBytes);
    workspace_->spectrum.reserve(context, shapeOf(FftKind::FROM_REAL, batch_).spectrumBytes());
    if (frame_ == length_) return;
    Real* const kernel = workspace_->padded.reserveFor<Real>(context, batch_ * frame_);
    forEachIndex(stream_, frame_, WriteHilbertKernel<Real>{kernel, length_, frame_});
    workspace_->kernelPlanner.execute(stream_, kernel, workspace_->kernelSpectrum.reserve(context, one.spectrumBytes()),
                                      work);
  }

  void runBatch(const Real* values, Real* result, std::int64_t count, AttributeOfSample ofSample) const {
#ifdef __CUDACC__
    if constexpr (std::is_same_v<Real, float>) {
      if (takesOnePass())
        return attributeInOnePass(stream_, values, result, static_cast<int>(length_), count, ofSample, *workspace_);
    }
#endif
    transform(values, result, count);
    if (ofSample.attribute != SeismicAttribute::HILBERT)
      forEachIndex(stream_, count * length_, Combine<Real>{values, result, ofSample});
  }

  FftShape shapeOf(FftKind kind, std::int64_t count) const {
    return {kind, sizeof(Real) == sizeof(double), 1, {frame_, 1, 1}, count};
  }

  void transform(const Real* values, Real* quadrature, std::int64_t count) const {
    auto* const spectrum = static_cast<Complex<Real>*>(workspace_->spectrum.data());
    void* const work = workspace_->work.data();
    const FftShape shape = shapeOf(FftKind::FROM_REAL, count);
    if (frame_ == length_) {
      workspace_->forward[count < batch_].execute(stream_, values, spectrum, work);
      turn(shape, spectrum);
      return workspace_->inverse[count < batch_].execute(stream_, spectrum, quadrature, work);
    }
    const Layout traces{sizeof(Real) == sizeof(double) ? ElementType::DOUBLE : ElementType::FLOAT, {length_, count, 1}};
    const ArrayView padded{workspace_->padded.data(), {traces.type, {frame_, count, 1}}};
    extract(stream_, {values, traces}, padded, {}, {1, 1, 1}, Boundary::ZERO);
    workspace_->forward[count < batch_].execute(stream_, padded.data, spectrum, work);
    multiplySpectra(stream_, shape, spectrum, workspace_->kernelSpectrum.data(), spectrum);
    workspace_->inverse[count < batch_].execute(stream_, spectrum, padded.data, work);
    extract(stream_, padded, {quadrature, traces}, {});
  }

  void turn(const FftShape& shape, Complex<Real>* spectrum) const {
    const HilbertFactor<Real> factor{length_ / 2, static_cast<Real>(1 / static_cast<double>(length_))};
#ifdef __CUDACC__
    if (!stream_.isHost() && shape.spectrumCount() <= maxWideGainCount)
      return applyWideGain(stream_, shape, factor, spectrum, spectrum);
#endif
    forEach(stream_, {shape.spectrumWidth(), shape.batch, 1},
            TurnSpectrum<Real>{factor, spectrum, shape.spectrumWidth()});
  }

  Stream stream_;
  std::int64_t length_;
  /// The transforms' length. A quick length of twice the size costs less than a typical trace length such as 1501.
  std::int64_t frame_;
  std::int64_t traces_;
  std::int64_t batch_ = 1;
  SeismicWorkspace* workspace_;
};

}  // namespace

void seismicAttribute(Stream stream, const ConstArrayView& source, const ArrayView& result, SeismicAttribute attribute,
                      int axis, double interval, SeismicWorkspace& workspace) {
  if (source.layout.sampleCount() == 0) return;
  const Packing packing(source.layout, {axis == 0, axis == 1, axis == 2});
  const std::int64_t length = source.layout.dimensions[axis];
  const bool keepsOrder = packing.keepsOrder();
  const bool packs = !keepsOrder || source.layout.type != result.layout.type;
  const std::size_t bytes = result.layout.byteCount();
  const void* const traces = packs ? workspace.traces.reserve(stream.context(), bytes) : source.data;
  void* const attributes = keepsOrder ? result.data : workspace.attributes.reserve(stream.context(), bytes);
  if (packs) packing.pack(stream, source, workspace.traces.data(), result.layout.type, {});
  visitPrecision(result.layout.type, [&](auto tag) {
    using Real = typename decltype(tag)::Type;
    TraceBatches<Real>(stream, length, source.layout.elementCount() / length, workspace)
        .run(static_cast<const Real*>(traces), static_cast<Real*>(attributes), attribute, interval);
  });
  if (!keepsOrder) packing.unpack(stream, attributes, result, {});
}

}  // namespace inventor_cuda::algorithms
