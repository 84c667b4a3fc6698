#include <omp.h>

#include <algorithm>
#include <vector>

#include "algorithms/convolution/Correlate.h"
#include "algorithms/core/Elements.h"
#include "algorithms/core/HostRows.h"
#include "algorithms/core/Vectorized.h"
#include "interop/Watch.h"

namespace inventor_cuda::algorithms {
namespace {

/// Adds `taps` weighted copies of `values`, each shifted by `stride` more. Four at a time save passes over the sums.
template <class Real>
void addWeighted(Real* __restrict sums, std::int64_t count, const Real* __restrict values, int stride,
                 const Real* weights, std::int64_t taps) {
  vectorized([=] {
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      const Real* const from = values + tap * stride;
      if (tap + 4 <= taps && std::count(weights + tap, weights + tap + 4, 0) == 0) {
        const std::array w{weights[tap], weights[tap + 1], weights[tap + 2], weights[tap + 3]};
#pragma omp simd
        for (std::int64_t i = 0; i < count; ++i)
          sums[i] +=
              w[0] * from[i] + w[1] * from[i + stride] + w[2] * from[i + 2 * stride] + w[3] * from[i + 3 * stride];
        tap += 3;
      } else if (const Real weight = weights[tap]; weight != 0) {
#pragma omp simd
        for (std::int64_t i = 0; i < count; ++i) sums[i] += weight * from[i];
      }
    }
  });
}

template <class Real>
struct RowCorrelation {
  /// `line` has room for the samples and their margins.
  void run(std::int64_t x, std::int64_t y, std::int64_t z, std::int64_t samples, Real* line) const {
    const Dimensions& size = source.layout.dimensions;
    const ElementType type = partTypeOf(source.layout.type);
    const std::int64_t start = x - taps.before[0];
    const std::int64_t span = samples + taps.size[0] - 1;
    const bool isReady = type == partTypeOf(result.layout.type) && start >= 0 && start + span <= size[0];
    Real* const sums = static_cast<Real*>(result.data) + ((z * size[1] + y) * size[0] + x) * parts;
    std::fill_n(sums, samples * parts, Real{0});
    for (std::int64_t row = 0; row < taps.size[1] * taps.size[2]; ++row) {
      const std::int64_t fromY = resolve(y + row % taps.size[1] - taps.before[1], size[1], boundary);
      const std::int64_t fromZ = resolve(z + row / taps.size[1] - taps.before[2], size[2], boundary);
      if (fromY < 0 || fromZ < 0) continue;
      const std::int64_t first = (fromZ * size[1] + fromY) * size[0] * parts;
      if (!isReady) loadRowWithBoundary({type, source.data, first}, size[0], parts, boundary, start, span, line);
      addWeighted(sums, samples * parts, isReady ? static_cast<const Real*>(source.data) + first + start * parts : line,
                  parts, static_cast<const Real*>(taps.weights) + row * taps.size[0], taps.size[0]);
    }
  }

  void runAll() const {
    const Dimensions& size = source.layout.dimensions;
    const std::int64_t runLength = 2048 / parts;
    const std::int64_t runs = divideRoundingUp(size[0], runLength);
    const std::int64_t pitch = (runLength + taps.size[0]) * parts;
    std::vector<Real> lines(pitch * omp_get_max_threads());
    // The inner loop follows the axis with more taps, so that the rows of one step are still cached for the next.
    const int inner = taps.size[2] > taps.size[1] ? 2 : 1;
    const StopCheck isStopped;
#pragma omp parallel for schedule(static) if (source.layout.sampleCount() > (1 << 16) / taps.count())
    for (std::int64_t task = 0; task < runs * size[1] * size[2]; ++task) {
      if (isStopped()) continue;
      Dimensions at{task / size[inner] % runs * runLength, 0, 0};
      at[inner] = task % size[inner];
      at[3 - inner] = task / size[inner] / runs;
      run(at[0], at[1], at[2], std::min(runLength, size[0] - at[0]), lines.data() + pitch * omp_get_thread_num());
    }
  }

  ConstArrayView source;
  ArrayView result;
  Taps taps;
  Boundary boundary;
  int parts;
};

}  // namespace

void correlateOnHost(const ConstArrayView& source, const ArrayView& result, const Taps& taps, Boundary boundary) {
  visitPrecision(result.layout.type, [&](auto tag) {
    RowCorrelation<typename decltype(tag)::Type>{source, result, taps, boundary, partsPerSample(source.layout)}
        .runAll();
  });
}

}  // namespace inventor_cuda::algorithms
