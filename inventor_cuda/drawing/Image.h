#pragma once

#include <Inventor/fields/SoSFNode.h>

#include "algorithms/color/Colorize.h"

namespace inventor_cuda {

/// The array with an axis of length 1 moved last, in the matrix too, so that a projection along x or y
/// is an image as well. Blames `field` if it is a volume.
ConstArrayView asImage(ConstArrayView array, const SoSFNode& field);

/// The image's axes that run against the world's. Mirroring those makes it stand upright.
algorithms::Mirroring mirroringOf(const Layout& image);

}  // namespace inventor_cuda
