#include "algorithms/core/ForEach.h"
#include "algorithms/noise/Noise.h"

namespace inventor_cuda::algorithms {
namespace {

// The constants are those of the SplitMix64 generator. Saved scenes depend on them.
constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

PORTABLE std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

struct UniformNoise {
  PORTABLE void operator()(std::int64_t index) const {
    const std::uint64_t bits = scramble(start + static_cast<std::uint64_t>(index + 1) * increment);
    // 24 bits convert to float exactly, so every device gives the same value, and never 1.
    values[index] = static_cast<float>(static_cast<std::int32_t>(bits >> 40)) * 0x1p-24F;
  }

  float* values;
  std::uint64_t start;
};

}  // namespace

void noise(Stream stream, const ArrayView& result, std::uint32_t seed) {
  forEachIndex(stream, result.layout.elementCount(), UniformNoise{static_cast<float*>(result.data), scramble(seed)});
}

}  // namespace inventor_cuda::algorithms
