#pragma once

#include <cstdint>

#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// Fills a FLOAT array uniformly in [0, 1). An element depends only on the seed and on its index.
void noise(Stream stream, const ArrayView& result, std::uint32_t seed);

}  // namespace inventor_cuda::algorithms
