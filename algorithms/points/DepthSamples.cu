#include "algorithms/core/ForEach.h"
#include "algorithms/points/DepthSamples.h"

namespace inventor_cuda::algorithms {
namespace {

struct SampleDepth {
  PORTABLE void operator()(std::int64_t index) const {
    // The golden ratio keeps the samples from falling in step with the rows of a scan.
    const std::uint64_t share = static_cast<std::uint32_t>(index) * 2654435769U;
    samples->depths[index] = depth.heightOf(positions.at(static_cast<std::int64_t>((share >> 12) * points >> 20)));
  }

  AnyPositions positions;
  std::uint64_t points;
  HalfSpace depth;
  DepthSamples* samples;
};

struct SummarizeDepths {
  PORTABLE void operator()(std::int64_t /*index*/) const {
    const auto meanOf = [&](const auto& term) {
      float sum = 0;
      float count = 0;
      for (const float depth : samples->depths) {
        sum += std::isfinite(depth) ? term(depth) : 0;
        count += std::isfinite(depth) ? 1 : 0;
      }
      return sum / count;
    };
    const float mean = meanOf([](float depth) { return depth; });
    samples->deviation = std::sqrt(meanOf([&](float depth) { return (depth - mean) * (depth - mean); }));
    samples->mean = mean;
  }

  DepthSamples* samples;
};

}  // namespace

void sampleDepths(Stream stream, const ConstArrayView& positions, const PivotedView& pivoted, DepthSamples* samples) {
  const auto points = static_cast<std::uint64_t>(positions.layout.sampleCount());
  forEachIndex(stream, DepthSamples::count,
               SampleDepth{{VectorReader(positions), pivoted.pivot}, points, pivoted.depthPlane(), samples});
  forEachIndex(stream, 1, SummarizeDepths{samples});
}

}  // namespace inventor_cuda::algorithms
