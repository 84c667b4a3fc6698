#pragma once

#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// The result has as many elements as the source, and one of the four floating types.
void convertToFloating(Stream stream, const ConstArrayView& source, const ArrayView& result);

}  // namespace inventor_cuda::algorithms
