#pragma once

#include "algorithms/core/Elements.h"

namespace inventor_cuda::algorithms {

/// Whether a kernel that is compiled at run time must index the array with 64 bits. The rest leaves room for offsets.
inline bool needsLongIndices(const Layout& layout) { return layout.sampleCount() * partsPerSample(layout) > 1 << 29; }

}  // namespace inventor_cuda::algorithms
