#pragma once

#include "algorithms/core/Boundary.h"
#include "interop/ArrayView.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

inline constexpr std::int64_t maxMedianSamples = 1 << 20;

/// As scipy.ndimage.median_filter, of real data. NaN sorts last. The result has the source's layout.
void median(Stream stream, const ConstArrayView& source, const ArrayView& result, const Dimensions& window,
            Boundary boundary, Buffer& scratch);

}  // namespace inventor_cuda::algorithms
