#pragma once

#include "algorithms/isosurface/Lattice.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// Sets the bits of the samples that reach the level, and of those that are finite. The lattice's margin is finite and
/// below the level. This is the one pass over the volume.
void classify(Stream stream, const ConstArrayView& volume, double level, const Lattice& lattice, std::uint32_t* inside,
              std::uint32_t* finite);

}  // namespace inventor_cuda::algorithms
