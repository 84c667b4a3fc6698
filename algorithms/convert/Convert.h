#pragma once

#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// The result has as many elements as the source, and one of the four floating types.
void convertToFloating(Stream stream, const ConstArrayView& source, const ArrayView& result);

/// Stores `element * scale + shift`, worked out in double, as convert() does.
void convertScaled(Stream stream, const ConstArrayView& source, const ArrayView& result, double scale, double shift);

/// Stores `mark` in the result wherever the source, which has as many elements, is NaN.
void markHoles(Stream stream, const ConstArrayView& source, const ArrayView& result, double mark);

}  // namespace inventor_cuda::algorithms
