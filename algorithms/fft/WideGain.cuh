#pragma once

#include "algorithms/core/Complex.h"
#include "algorithms/core/FastDivisor.cuh"
#include "algorithms/core/Launch.cuh"
#include "algorithms/fft/FftPlan.h"

namespace inventor_cuda::algorithms {

inline constexpr std::int64_t maxWideGainCount = 0x7fffffff;
inline constexpr int gainPacketsPerThread = 2;

struct SpectrumIndexing {
  FastDivisor width;
  FastDivisor height;
  FastDivisor depth;
  std::uint32_t count;
};

/// Treats the spectrum as one run of packets, since its rows have an odd length and would misalign them.
template <class Real, class Gain>
__global__ void __launch_bounds__(threadsPerBlock)
    wideGainKernel(const SpectrumIndexing indexing, const __grid_constant__ Gain gain, const Complex<Real>* spectrum,
                   Complex<Real>* result) {
  using Bins = Packet<Complex<Real>>;
  const auto gainAt = [&](std::uint32_t index) {
    const std::uint32_t x = indexing.width.takeRemainder(index);
    const std::uint32_t y = indexing.height.takeRemainder(index);
    return gain(x, y, indexing.depth.takeRemainder(index));
  };
  // Backwards: the transform before us wrote the end last, and the one after us reads the start first,
  // so both ends are met in the L2 cache.
  const std::uint32_t first = (gridDim.x - 1 - blockIdx.x) * threadsPerBlock * gainPacketsPerThread + threadIdx.x;
  const std::uint32_t packetCount = indexing.count / Bins::size;

  Bins loaded[gainPacketsPerThread];
  UNROLL
  for (int i = 0; i < gainPacketsPerThread; ++i) {
    const std::uint32_t packet = first + i * threadsPerBlock;
    if (packet < packetCount) loaded[i] = loadOnce(reinterpret_cast<const Bins*>(spectrum) + packet);
  }
  UNROLL
  for (int i = 0; i < gainPacketsPerThread; ++i) {
    const std::uint32_t packet = first + i * threadsPerBlock;
    if (packet >= packetCount) break;
    UNROLL
    for (int bin = 0; bin < Bins::size; ++bin) {
      loaded[i].values[bin] = loaded[i].values[bin] * gainAt(packet * Bins::size + bin);
    }
    storeOnce(reinterpret_cast<Bins*>(result) + packet, loaded[i]);
  }
  if (first == 0 && indexing.count % Bins::size != 0) {
    result[indexing.count - 1] = spectrum[indexing.count - 1] * gainAt(indexing.count - 1);
  }
}

template <class Real, class Gain>
void applyWideGain(Stream stream, const FftShape& shape, const Gain& gain, const Complex<Real>* spectrum,
                   Complex<Real>* result) {
  const SpectrumIndexing indexing{FastDivisor(shape.spectrumWidth()), FastDivisor(shape.lengths[1]),
                                  FastDivisor(shape.lengths[2]), static_cast<std::uint32_t>(shape.spectrumCount())};
  constexpr std::int64_t binsPerBlock = threadsPerBlock * gainPacketsPerThread * Packet<Complex<Real>>::size;
  launch(stream, wideGainKernel<Real, Gain>, divideRoundingUp(shape.spectrumCount(), binsPerBlock), threadsPerBlock,
         indexing, gain, spectrum, result);
}

}  // namespace inventor_cuda::algorithms
