#pragma once

#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// Copies a box of `source` to a place in `destination`. Outside the source, its edge samples are repeated.
void copyBrick(Stream stream, const ConstArrayView& source, const Box& box, const ArrayView& destination,
               const Dimensions& place = {});

/// Makes `*varies` 1 unless all the samples of such a box have the same bits.
void findIfVaries(Stream stream, const ConstArrayView& source, const Box& box, std::uint32_t* varies);

}  // namespace inventor_cuda::algorithms
