#pragma once

#include "algorithms/core/Boundary.h"
#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// Fills the result, which has the source's type, with the samples at `origin + step * index`. Positions outside the
/// source follow `boundary`, so this can also pad an array.
void extract(Stream stream, const ConstArrayView& source, const ArrayView& result, const Dimensions& origin,
             const Dimensions& step = {1, 1, 1}, Boundary boundary = Boundary::ZERO);

}  // namespace inventor_cuda::algorithms
