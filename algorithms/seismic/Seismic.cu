#include <algorithm>

#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/fft/Packing.h"
#include "algorithms/fill/Fill.h"
#include "algorithms/seismic/Attributes.h"

#ifdef __CUDACC__
#include "algorithms/fft/WideGain.cuh"
#include "algorithms/seismic/TraceKernel.cuh"
#endif

namespace inventor_cuda::algorithms {
namespace {

/// Turns each frequency by a quarter, but for 0 and Nyquist, which have no direction.
template <class Real>
struct HilbertFactor {
  template <class Index>
  PORTABLE Complex<Real> operator()(Index bin, Index /*y*/, Index /*z*/) const {
    return {0, bin == 0 || bin == static_cast<Index>(nyquist) ? 0 : -scale};
  }

  std::int64_t nyquist;  ///< 0 for an odd length.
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
      : stream_(stream), length_(length), traces_(traces), workspace_(&workspace) {
    // Small enough that what lies between the passes stays in the cache. Batches start aligned for cuFFT.
    const std::int64_t batchBytes = stream.isHost() ? 1 << 22 : 1 << 24;
    batch_ = std::min(std::max<std::int64_t>(batchBytes / static_cast<std::int64_t>(length * sizeof(Real)) / 4, 1) * 4,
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
      if (count == 0 || length_ == 1) continue;
      workBytes =
          std::max({workBytes, workspace_->forward[count < batch_].prepare(context, shapeOf(FftKind::FROM_REAL, count)),
                    workspace_->inverse[count < batch_].prepare(context, shapeOf(FftKind::TO_REAL, count))});
    }
    workspace_->work.reserve(context, workBytes);
    workspace_->spectrum.reserve(context, shapeOf(FftKind::FROM_REAL, batch_).spectrumBytes());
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
    return {kind, sizeof(Real) == sizeof(double), 1, {length_, 1, 1}, count};
  }

  void transform(const Real* values, Real* quadrature, std::int64_t count) const {
    if (length_ == 1)
      return clear(
          stream_,
          {quadrature, {sizeof(Real) == sizeof(double) ? ElementType::DOUBLE : ElementType::FLOAT, {count, 1, 1}}});
    auto* const spectrum = static_cast<Complex<Real>*>(workspace_->spectrum.data());
    workspace_->forward[count < batch_].execute(stream_, values, spectrum, workspace_->work.data());
    turn(shapeOf(FftKind::FROM_REAL, count), spectrum);
    workspace_->inverse[count < batch_].execute(stream_, spectrum, quadrature, workspace_->work.data());
  }

  void turn(const FftShape& shape, Complex<Real>* spectrum) const {
    const HilbertFactor<Real> factor{length_ % 2 == 0 ? length_ / 2 : 0,
                                     static_cast<Real>(1 / static_cast<double>(length_))};
#ifdef __CUDACC__
    if (!stream_.isHost() && shape.spectrumCount() <= maxWideGainCount)
      return applyWideGain(stream_, shape, factor, spectrum, spectrum);
#endif
    forEach(stream_, {shape.spectrumWidth(), shape.batch, 1},
            TurnSpectrum<Real>{factor, spectrum, shape.spectrumWidth()});
  }

  Stream stream_;
  std::int64_t length_;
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
