#pragma once

#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// The mean of each block of `stride` real samples, without its NaNs, in the source's type. Labels and a palette's
/// indices take the block's middle sample.
void shrink(Stream stream, const ConstArrayView& source, const ArrayView& result, const Dimensions& stride);

}  // namespace inventor_cuda::algorithms
