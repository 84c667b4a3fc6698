#pragma once

#include "algorithms/core/Words.h"
#include "algorithms/points/Points.h"
#include "algorithms/screen/Pivot.h"
#include "interop/Buffer.h"

namespace inventor_cuda::algorithms {

/// The distance behind the near plane, as a float's bits, above the colour.
using Pixel = std::uint64_t;
constexpr Pixel noPoint = ~Pixel{0};

PORTABLE float depthOf(Pixel pixel) { return floatOf(static_cast<std::uint32_t>(pixel >> 32)); }

/// Leaves a Pixel in `pixelMemory` for each of the viewport's.
void findNearestPoints(Stream stream, const Points& points, const PivotedView& pivoted, const PointStyle& style,
                       Buffer& pixelMemory, Buffer& scratch);

}  // namespace inventor_cuda::algorithms
