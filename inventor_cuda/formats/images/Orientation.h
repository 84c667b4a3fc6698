#pragma once

#include "interop/ArrayView.h"

namespace inventor_cuda {

/// Stands a picture upright in the world, with its lower left sample at the origin. `orientation` is that of TIFF and
/// Exif, where 1 means that the first row is the top one and runs to the right.
Matrix uprightMatrix(const Dimensions& size, int orientation = 1, const std::array<double, 3>& spacing = {1, 1, 1});

}  // namespace inventor_cuda
