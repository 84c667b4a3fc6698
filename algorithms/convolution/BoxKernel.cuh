#pragma once

#include "algorithms/convolution/Correlate.h"
#include "algorithms/convolution/Slide.cuh"
#include "algorithms/core/Elements.h"
#include "algorithms/core/Launch.cuh"

namespace inventor_cuda::algorithms {

/// Any box of taps. A thread slides along one axis, once for each line of taps that lies along it.
template <class Real, class From>
struct BoxCorrelation {
  static constexpr int places = 64 / sizeof(Real);

  struct Axis {
    std::int64_t length;
    std::int64_t stride;
    int taps;
    int before;
    int weightStride;
  };

  /// Not inlined, since its registers would otherwise be taken from the common case.
  __device__ __noinline__ Real valueBeyondEdge(const From* line, std::int64_t index) const {
    const std::int64_t from = resolve(index, along.length, boundary);
    return from < 0 ? 0 : line[from * along.stride];
  }

  __device__ void addLine(Real (&sums)[places], const From* line, std::int64_t first, const Real* lineWeights) const {
    std::int64_t next = first - along.before;
    const Strided<Real, int> nextWeight{lineWeights, along.weightStride};
    if (next >= 0 && next + places + along.taps - 1 <= along.length)
      return slide(sums, along.taps, Strided<From, std::int64_t>{line + next * along.stride, along.stride}, nextWeight);
    const auto nextValue = [&] {
      const std::int64_t index = next++;
      return index >= 0 && index < along.length ? static_cast<Real>(line[index * along.stride])
                                                : valueBeyondEdge(line, index);
    };
    slide(sums, along.taps, nextValue, nextWeight);
  }

  __device__ void run(int part, std::int64_t u, std::int64_t v, std::int64_t first) const {
    Real* to = result + part + u * across[0].stride + v * across[1].stride + first * along.stride;
    const int count = static_cast<int>(lesserOf<std::int64_t>(along.length - first, places));
    Real sums[places] = {};
    if (firstTaps[0] > 0 || firstTaps[1] > 0) {
      UNROLL
      for (int place = 0; place < places; ++place) sums[place] = place < count ? to[place * along.stride] : 0;
    }
    for (int tapV = firstTaps[1]; tapV < endTaps[1]; ++tapV) {
      const std::int64_t fromV = resolve(v + tapV - across[1].before, across[1].length, boundary);
      for (int tapU = firstTaps[0]; tapU < endTaps[0]; ++tapU) {
        const std::int64_t fromU = resolve(u + tapU - across[0].before, across[0].length, boundary);
        if (fromU < 0 || fromV < 0) continue;
        addLine(sums, source + part + fromU * across[0].stride + fromV * across[1].stride, first,
                weights + tapU * across[0].weightStride + tapV * across[1].weightStride);
      }
    }
    UNROLL
    for (int place = 0; place < places; ++place, to += along.stride) {
      if (place < count) *to = sums[place];
    }
  }

  const From* source;
  Real* result;
  const Real* weights;
  Axis along;
  Axis across[2];
  int parts;
  Boundary boundary;
  /// The lines of taps that this launch adds. Later launches add to the sums that are already in the result.
  int firstTaps[2];
  int endTaps[2];
};

/// threadIdx.x runs along the memory, and threadIdx.y along the slide, whose overlapping values then meet in the L1
/// cache.
template <class Real, class From>
__global__ void __launch_bounds__(threadsPerBlock)
    boxKernel(uint3 firstBlock, const __grid_constant__ BoxCorrelation<Real, From> box, bool slidesAlongX,
              unsigned blocksAcross) {
  const unsigned block = firstBlock.x + blockIdx.x;
  const std::int64_t lane = std::int64_t{block % blocksAcross} * blockDim.x + threadIdx.x;
  const std::int64_t row = std::int64_t{block / blocksAcross} * blockDim.y + threadIdx.y;
  const std::int64_t sample = box.parts == 1 ? lane : lane / box.parts;
  const std::int64_t u = slidesAlongX ? row : sample;
  const std::int64_t first = (slidesAlongX ? sample : row) * box.places;
  if (u >= box.across[0].length || first >= box.along.length) return;
  box.run(static_cast<int>(lane - sample * box.parts), u, firstBlock.y + blockIdx.y, first);
}

template <class Real, class From>
void correlateBoxOnCuda(Stream stream, const ConstArrayView& source, const ArrayView& result, const Taps& taps,
                        Boundary boundary) {
  using Box = BoxCorrelation<Real, From>;
  const Dimensions& size = source.layout.dimensions;
  const int parts = partsPerSample(source.layout);
  const auto axisAt = [&](int axis) {
    return typename Box::Axis{size[axis], parts * (axis > 0 ? size[0] : 1) * (axis > 1 ? size[1] : 1),
                              static_cast<int>(taps.size[axis]), static_cast<int>(taps.before[axis]),
                              static_cast<int>((axis > 0 ? taps.size[0] : 1) * (axis > 1 ? taps.size[1] : 1))};
  };
  const int along = taps.size[2] > taps.size[1] ? 2 : taps.size[1] > 1 ? 1 : 0;
  Box box{static_cast<const From*>(source.data),
          static_cast<Real*>(result.data),
          static_cast<const Real*>(taps.weights),
          axisAt(along),
          {axisAt(along == 0 ? 1 : 0), axisAt(along == 2 ? 1 : 2)},
          parts,
          boundary};
  const std::int64_t slides = divideRoundingUp<std::int64_t>(size[along], Box::places);
  const std::int64_t lanes = parts * (along == 0 ? slides : size[0]);
  const std::int64_t rows = along == 0 ? size[1] : slides;
  const std::int64_t widest = threadsPerBlock / std::bit_ceil<std::uint64_t>(lesserOf<std::int64_t>(rows, 4));
  const std::int64_t width = std::bit_ceil<std::uint64_t>(lesserOf(lanes, widest));
  const std::int64_t height = threadsPerBlock / width;
  const std::int64_t blocksAcross = divideRoundingUp(lanes, width);
  // Each line of taps starts by loading the values of all its places.
  const double ofLine =
      threadsPerBlock * Box::places * (taps.size[along] * (1 + arithmeticCost(stream.device(), sizeof(Real) == 8)) + 8);
  // With very many taps, even one block would be too much for a launch.
  const Pieces lines({.processors = 1}, {box.across[0].taps, box.across[1].taps, 1}, ofLine);
  for (std::int64_t index = 0; index < lines.count(); ++index) {
    const auto [first, count] = lines[index];
    for (int side = 0; side < 2; ++side) {
      box.firstTaps[side] = static_cast<int>(first[side]);
      box.endTaps[side] = static_cast<int>(first[side] + count[side]);
    }
    launchInPieces(stream, boxKernel<Real, From>,
                   dim3(blocksAcross * divideRoundingUp(rows, height), box.across[1].length), dim3(width, height), 0,
                   ofLine * count[0] * count[1], box, along == 0, static_cast<unsigned>(blocksAcross));
  }
}

}  // namespace inventor_cuda::algorithms
