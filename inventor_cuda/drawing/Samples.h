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

/// Reaches half a sample beyond the outer ones.
SbBox3f boxAround(const Layout& layout);

/// Rounds outwards, since on a map a float is half a metre wide.
SbBox3f boxAround(algorithms::Double3 low, algorithms::Double3 high);

/// Whether floats would be too coarse for the places of its samples.
bool isFar(const Layout& layout);

/// Counts through the array. `place` is in indices.
std::int64_t sampleNearest(const Dimensions& size, algorithms::Double3 place);

/// A sample's components as they show. It waits for the device, and only that sample comes to the host.
std::vector<double> valuesAt(Stream stream, const ConstArrayView& array, std::int64_t sample);

/// The same in a new detail.
/// `origin` is the index of the array's first sample.
SoCudaDetail* detailOf(Stream stream, const ConstArrayView& array, std::int64_t sample, const Dimensions& origin = {});

/// The array with an axis of length 1 moved last, in the matrix too, so that a projection along x or y
/// is an image as well. Blames `field` if it is a volume.
ConstArrayView asImage(ConstArrayView array, const SoSFNode& field);

/// The image's axes that run against the world's. Mirroring those makes it stand upright.
algorithms::Mirroring mirroringOf(const Layout& image);

}  // namespace inventor_cuda
