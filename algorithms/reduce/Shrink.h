#pragma once

#include <vector>

#include "algorithms/core/Portable.h"
#include "interop/ArrayView.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// The blocks of an array's samples that each shrink to one sample. Their sides need not be whole numbers.
struct Blocks {
  static constexpr std::int64_t unit = 1 << 24;

  PORTABLE std::int64_t firstOf(std::int64_t block, int axis) const {
    return lesserOf((block * sides[axis] + unit / 2) / unit, size[axis] - 1);
  }
  PORTABLE std::int64_t endOf(std::int64_t block, int axis) const {
    return clamped(((block + 1) * sides[axis] + unit / 2) / unit, firstOf(block, axis) + 1, size[axis]);
  }
  Box samplesOf(const Box& blocks) const;

  Dimensions size;
  Dimensions sides;    ///< In `unit`s.
  bool picks = false;  ///< Whether each block gives its middle sample instead of its mean.
};

/// The mean of each block in `box`, without its NaNs, in the source's type. `source` has the samples of those blocks.
void shrink(Stream stream, const ConstArrayView& source, const ArrayView& result, const Blocks& blocks, const Box& box);

/// Labels, a palette's indices and complex numbers have no useful mean.
bool shrinksByPicking(const Layout& layout);

/// The block size of each level, from full resolution down to one sample. Each level halves the resolution of the
/// finest axes of the level before.
std::vector<Dimensions> pyramidStridesFor(const Layout& layout);

}  // namespace inventor_cuda::algorithms
