#include "algorithms/core/ForEach.h"
#include "algorithms/noise/Noise.h"
#include "interop/Boxes.h"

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
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t z) const {
    const std::int64_t index = first + x + y * wholeStrides[1] + z * wholeStrides[2];
    const std::uint64_t bits = scramble(start + static_cast<std::uint64_t>(index + 1) * increment);
    // 24 bits convert to float exactly, so every device gives the same value, and never 1.
    values[x + y * strides[1] + z * strides[2]] = static_cast<float>(static_cast<std::int32_t>(bits >> 40)) * 0x1p-24F;
  }

  float* values;
  std::uint64_t start;
  std::int64_t first;
  Dimensions strides;
  Dimensions wholeStrides;
};

}  // namespace

void noise(Stream stream, const ArrayView& result, std::uint32_t seed, const Box& box, const Dimensions& whole) {
  const int parts = result.layout.components;
  const auto stridesOf = [&](const Dimensions& size) {
    return Dimensions{1, parts * size[0], parts * size[0] * size[1]};
  };
  forEach(stream,
          isRunOf(box, {{}, whole}) ? Dimensions{result.layout.elementCount(), 1, 1}
                                    : Dimensions{parts * box.size[0], box.size[1], box.size[2]},
          UniformNoise{static_cast<float*>(result.data), scramble(seed), parts * offsetIn({{}, whole}, box.origin),
                       stridesOf(box.size), stridesOf(whole)});
}

}  // namespace inventor_cuda::algorithms
