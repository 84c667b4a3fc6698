#pragma once

#include "algorithms/core/ForEach.h"
#include "algorithms/fft/BlockFft.cuh"
#include "algorithms/seismic/Attributes.h"

/// One pass over the memory, for traces of floats that fit a block. The Hilbert transform is a circular convolution,
/// which a power-of-two FFT does exactly if its length is the trace's or at least twice that. Two neighbouring samples
/// make one complex value. Pairing two traces would let a NaN in one spoil the other.
namespace inventor_cuda::algorithms {

inline constexpr int fewestTracePairs = 128;
inline constexpr int mostTracePairs = 4096;

/// The length of the complex transform.
inline std::int64_t pairsFor(std::uint64_t length) {
  const bool isExact = std::has_single_bit(length) && length >= 2 * fewestTracePairs;
  return static_cast<std::int64_t>(isExact ? length / 2
                                           : greaterOf<std::uint64_t>(std::bit_ceil(length), fewestTracePairs));
}

/// Bin k of the result's pairs is i * re * Z[k] + im * conj(Z[-k]), where Z is the spectrum of the trace's pairs.
struct WriteTraceTables {
  /// The imaginary part of the convolution's spectrum, whose kernel is odd.
  PORTABLE double gainAt(int bin) const {
    double sum = 0;
    for (int n = 1; n < lesserOf(length, pairs); ++n)
      sum -= 2 * hilbertWeight(n, length) * std::sin(std::numbers::pi * (bin * n % (2 * pairs)) / pairs);
    return sum;
  }

  PORTABLE void operator()(std::int64_t index) const {
    const auto bin = static_cast<int>(index);
    const double angle = std::numbers::pi * bin / pairs;
    const double low = gainAt(bin) / (2 * pairs);
    const double high = gainAt(bin + pairs) / (2 * pairs);
    factors[bin] = {static_cast<float>(low + high - (low - high) * std::sin(angle)),
                    static_cast<float>((high - low) * std::cos(angle))};
    factors[pairs + bin] = {static_cast<float>(std::cos(2 * angle)), static_cast<float>(-std::sin(2 * angle))};
  }

  int length;
  int pairs;
  Complex<float>* factors;  ///< `pairs` factors, followed by the transform's roots.
};

template <int pairs>
inline constexpr int tracesPerBlock = greaterOf(128 / BlockFft<pairs>::threads, 1);

template <int pairs>
inline constexpr int traceThreads = tracesPerBlock<pairs> * BlockFft<pairs>::threads;

/// 768 threads on a multiprocessor get 80 registers each. More registers leave too few threads, and fewer cause spills.
template <int pairs>
__global__ void __launch_bounds__(traceThreads<pairs>, 768 / traceThreads<pairs>)
    traceKernel(const float* traces, float* results, int length, std::int64_t count,
                const Complex<float>* __restrict__ factors, AttributeOfSample attribute) {
  using Fft = BlockFft<pairs>;
  __shared__ typename Fft::Shared shared[tracesPerBlock<pairs>];
  const Fft fft(shared[threadIdx.y], factors + pairs, threadIdx.x);
  const std::int64_t trace = std::int64_t{blockIdx.x} * tracesPerBlock<pairs> + threadIdx.y;
  const int left = (trace < count ? length : 0) - 2 * static_cast<int>(threadIdx.x);
  const float* const from = traces + trace * length + 2 * threadIdx.x;
  float* const to = results + trace * length + 2 * threadIdx.x;
  const bool isAligned = (reinterpret_cast<std::uintptr_t>(from) | reinterpret_cast<std::uintptr_t>(to)) % 8 == 0;

  float2 samples[Fft::perThread];
  typename Fft::Values values;
  UNROLL
  for (int j = 0, at = 0; j < Fft::perThread; ++j, at += 2 * Fft::threads) {
    samples[j] = isAligned && at + 1 < left ? __ldcs(reinterpret_cast<const float2*>(from + at))
                                            : float2{at < left ? from[at] : 0, at + 1 < left ? from[at + 1] : 0};
  }
  UNROLL
  for (int j = 0; j < Fft::perThread; ++j) values[j] = {samples[j].x, samples[j].y};
  fft.transform(values);
  typename Fft::Values opposite;
  fft.mirror(values, opposite);
  // The inverse is the forward transform between two conjugations.
  UNROLL
  for (int j = 0; j < Fft::perThread; ++j) {
    const Complex<float> factor = factors[threadIdx.x + j * Fft::threads];
    values[j] = {factor.im * opposite[j].re - factor.re * values[j].im,
                 factor.im * opposite[j].im - factor.re * values[j].re};
  }
  fft.transform(values);
  UNROLL
  for (int j = 0, at = 0; j < Fft::perThread; ++j, at += 2 * Fft::threads) {
    if (at >= left) break;
    const float2 pair{attribute(samples[j].x, values[j].re), attribute(samples[j].y, -values[j].im)};
    if (isAligned && at + 1 < left) {
      *reinterpret_cast<float2*>(to + at) = pair;
    } else {
      to[at] = pair.x;
      if (at + 1 < left) to[at + 1] = pair.y;
    }
  }
}

/// `pairsFor(length)` is at most mostTracePairs.
template <int pairs = fewestTracePairs>
void attributeInOnePass(Stream stream, const float* traces, float* results, int length, std::int64_t count,
                        AttributeOfSample attribute, SeismicWorkspace& workspace) {
  if constexpr (pairs < mostTracePairs) {
    if (pairs < pairsFor(length))
      return attributeInOnePass<2 * pairs>(stream, traces, results, length, count, attribute, workspace);
  }
  auto* const factors = workspace.tables.reserveFor<Complex<float>>(stream.context(), 2 * pairs);
  if (workspace.lengthOfTables != length) forEachIndex(stream, pairs, WriteTraceTables{length, pairs, factors});
  workspace.lengthOfTables = length;
  launch(stream, traceKernel<pairs>, divideRoundingUp<std::int64_t>(count, tracesPerBlock<pairs>),
         dim3(BlockFft<pairs>::threads, tracesPerBlock<pairs>), traces, results, length, count, factors, attribute);
}

}  // namespace inventor_cuda::algorithms
