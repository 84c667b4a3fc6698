#pragma once

#include <cstdint>

#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// Fills a box of a FLOAT array of the size `whole` uniformly in [0, 1). An element depends only on the seed and on its
/// index.
void noise(Stream stream, const ArrayView& result, std::uint32_t seed, const Box& box, const Dimensions& whole);
inline void noise(Stream stream, const ArrayView& result, std::uint32_t seed) {
  noise(stream, result, seed, result.layout.box(), result.layout.dimensions);
}

}  // namespace inventor_cuda::algorithms
