#pragma once

#include <Inventor/SbBox3f.h>
#include <Inventor/fields/SoSFNode.h>

#include <vector>

#include "algorithms/color/Colorize.h"
#include "algorithms/mesh/Vectors.h"
#include "interop/Stream.h"

class SoCudaDetail;

/// Where the samples of a volume lie.
namespace inventor_cuda {

/// The inverse of the array's matrix. Blames `field` if there is none.
Matrix toIndicesOf(const Layout& layout, const SoSFNode& field);

/// Blames `field` unless each sample is one number.
void requireOneComponent(const Layout& layout, const SoSFNode& field);

/// The box reaches half a sample beyond the outermost samples.
SbBox3f boxAround(const Layout& layout);

/// Rounds outwards, since in map coordinates neighbouring floats can be half a metre apart.
SbBox3f boxAround(algorithms::Double3 low, algorithms::Double3 high);

/// Whether the array lies so far from the origin that floats are too coarse for its samples' positions.
bool isFar(const Layout& layout);

/// Returns a linear index into the array. `place` is in indices.
std::int64_t sampleNearest(const Dimensions& size, algorithms::Double3 place);

/// A sample's components as they are shown. Waits for the device, and downloads only that sample.
std::vector<double> valuesAt(Stream stream, const ConstArrayView& array, std::int64_t sample);

/// Returns a new detail with the values of valuesAt().
/// `origin` is the index of the array's first sample.
SoCudaDetail* detailOf(Stream stream, const ConstArrayView& array, std::int64_t sample, const Dimensions& origin = {});

/// The array with an axis of length 1 moved last, in the matrix too, so that a projection along x or y
/// is an image as well. Blames `field` if the array is a volume.
ConstArrayView asImage(ConstArrayView array, const SoSFNode& field);

/// The image's axes that run against the world's. Mirroring those makes it stand upright.
algorithms::Mirroring mirroringOf(const Layout& image);

}  // namespace inventor_cuda
