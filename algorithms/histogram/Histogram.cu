#include <omp.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "algorithms/core/ForEach.h"
#include "algorithms/histogram/Binning.h"
#include "algorithms/histogram/Histogram.h"

#ifdef __CUDACC__
#include "algorithms/histogram/SharedBins.cuh"
#endif

namespace inventor_cuda::algorithms {
namespace {

/// numpy.linspace rounds the product before it adds, which a fused operation would not.
template <class Real>
PORTABLE Real linspace(Real low, Real step, std::int64_t index) {
  const volatile Real product = static_cast<Real>(index) * step;
  return product + low;
}

/// The least `Real` that is not below the number.
template <class Real>
PORTABLE Real roundedUp(double number) {
  const auto rounded = static_cast<Real>(number);
  return rounded < number ? std::nextafter(rounded, std::numeric_limits<Real>::infinity()) : rounded;
}

template <class Real>
struct WriteEdge {
  PORTABLE Real at(std::int64_t bin) const {
    const double width = range.high - range.low;
    // Near the limits of a double, the width may overflow although half the width does not.
    const double edge = std::isfinite(width)
                            ? linspace(range.low, width / bins, bin)
                            : 2 * linspace(range.low / 2, (range.high / 2 - range.low / 2) / bins, bin);
    if (!isSingle) return roundedUp<Real>(edge);
    const auto low = static_cast<float>(range.low);
    const float step = (static_cast<float>(range.high) - low) / static_cast<float>(bins);
    return range.isFromData && std::isfinite(step) ? linspace(low, step, bin) : static_cast<float>(edge);
  }

  PORTABLE void operator()(std::int64_t bin) const { edges[bin] = at(bin); }

  BinRange range;
  int bins;
  bool isSingle;
  Real* edges;
};

template <class T>
void countOnHost(const T* elements, std::int64_t total, const Binning<BinnedAs<T>>& binning, const BinnedAs<T>* edges,
                 double* counts) {
  // Short integers are counted by their values, each of which is then binned once.
  constexpr int values = sizeof(T) <= 2 ? 1 << 8 * sizeof(T) % 32 : 0;
  const int slots = values > 0 ? values : binning.bins + 1;
  const auto threads =
      static_cast<int>(std::clamp<std::int64_t>(total / (slots + (1 << 14)), 1, omp_get_max_threads()));
  // The padding keeps threads out of each other's cache lines.
  const std::size_t pitch = slots + 16;
  std::vector<std::int64_t> own(pitch * threads);
  constexpr std::int64_t runLength = 1 << 16;
  const StopCheck isStopped;
#pragma omp parallel for num_threads(threads) schedule(static) firstprivate(binning)
  for (std::int64_t first = 0; first < total; first += runLength) {
    std::int64_t* const counted = own.data() + pitch * omp_get_thread_num();
    const std::int64_t end = isStopped() ? first : std::min(first + runLength, total);
    for (std::int64_t index = first; index < end; ++index) {
      if constexpr (values > 0) {
        ++counted[static_cast<std::make_unsigned_t<T>>(elements[index])];
      } else {
        ++counted[binning.binOf(elements[index], edges) + 1];
      }
    }
  }
  isStopped.throwIfStopped();
  for (int slot = 0; slot < slots; ++slot) {
    const int bin =
        values > 0 ? binning.binOf(static_cast<std::conditional_t<(values > 0), T, int>>(slot), edges) : slot - 1;
    for (int thread = 0; bin >= 0 && thread < threads; ++thread)
      counts[bin] += static_cast<double>(own[thread * pitch + slot]);
  }
}

template <class T>
void histogramOf(Stream stream, const ConstArrayView& source, const BinRange& range, const ArrayView& result,
                 Buffer& edgeMemory) {
  using Real = BinnedAs<T>;
  using Limits = std::numeric_limits<Real>;
  const auto bins = static_cast<int>(result.layout.sampleCount());
  const bool isSingle = std::is_same_v<T, float> || std::is_same_v<T, Complex<float>>;
  const WriteEdge<Real> edge{range, bins, isSingle, edgeMemory.reserveFor<Real>(stream.context(), bins)};
  forEachIndex(stream, bins, edge);

  const double width = range.high - range.low;
  const double error = 8 * std::max(std::abs(range.low), std::abs(range.high)) *
                       (isSingle ? std::numeric_limits<float>::epsilon() : Limits::epsilon());
  const bool canGuess = width / bins > 2 * error && width < Limits::max() / 2 && bins / width < Limits::max() / 2;
  const Real high = isSingle ? static_cast<float>(range.high) : -roundedUp<Real>(-range.high);
  const Binning<Real> binning{edge.at(0), high, static_cast<Real>(canGuess ? bins / width : 0), bins, canGuess};
  const auto* const elements = static_cast<const T*>(source.data);
  auto* const counts = static_cast<double*>(result.data);
#ifdef __CUDACC__
  if (!stream.isHost()) return countOnCuda(stream, elements, source.layout.elementCount(), binning, edge.edges, counts);
#endif
  countOnHost(elements, source.layout.elementCount(), binning, edge.edges, counts);
}

}  // namespace

BinRange rangeOfData(const Statistics& finite, ElementType type) {
  if (finite.count == 0) return {};
  const double margin = finite.min == finite.max ? 0.5 : 0;
  // The magnitude of two finite parts can be infinite.
  const double most = isDoublePrecision(type) ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  return {std::min(finite.min - margin, most), std::min(finite.max + margin, most), true};
}

void addToHistogram(Stream stream, const ConstArrayView& source, const BinRange& range, const ArrayView& counts,
                    Buffer& edges) {
  if (source.layout.elementCount() == 0) return;
  visitType(source.layout.type,
            [&](auto tag) { histogramOf<typename decltype(tag)::Type>(stream, source, range, counts, edges); });
}

}  // namespace inventor_cuda::algorithms
