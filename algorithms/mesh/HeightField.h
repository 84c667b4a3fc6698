#pragma once

#include <optional>

#include "algorithms/color/ValueScale.h"
#include "algorithms/mesh/Vectors.h"

namespace inventor_cuda::algorithms {

/// Where a height field lies in the world.
struct HeightFrame {
  /// The surface rises along the matrix's z axis, by `height` over the scale's range.
  /// Without one, that is a tenth of the longer side.
  HeightFrame(const Layout& layout, std::optional<float> height);

  PORTABLE Float3 place(float x, float y, float level) const { return origin + (stepX * x + stepY * y + rise * level); }

  Float3 origin;
  Float3 stepX;
  Float3 stepY;
  Float3 rise;
  bool isMirrored;  ///< The grid's x and y turn clockwise when seen from above.
};

/// Samples that are not finite become holes. `scale` is an address in the stream's context.
void writeHeightPositions(Stream stream, const ConstArrayView& heights, const ValueScale* scale,
                          const HeightFrame& frame, Float3* positions);

void writeHeightNormals(Stream stream, const ConstArrayView& heights, const ValueScale* scale, const HeightFrame& frame,
                        Float3* normals);

}  // namespace inventor_cuda::algorithms
