#pragma once

#include <optional>

#include "algorithms/color/ValueScale.h"
#include "algorithms/mesh/Vectors.h"
#include "interop/Destination.h"

namespace inventor_cuda::algorithms {

/// Where a height field lies in the world.
struct HeightFrame {
  /// The surface rises along the matrix's z axis, by `height` over the scale's range. The default height is a tenth of
  /// the longer side.
  static HeightFrame of(const Layout& layout, std::optional<float> height);

  PORTABLE Float3 place(float x, float y, float level) const { return origin + (stepX * x + stepY * y + rise * level); }

  /// Of length 1, on the side that is lit.
  Float3 up() const { return normalOf(stepX, stepY) * (isMirrored ? -1.0F : 1.0F); }

  Float3 origin;
  Float3 stepX;
  Float3 stepY;
  Float3 rise;
  bool isMirrored;  ///< The grid's x and y turn clockwise when seen from above.
};

/// The samples of a height field, or some of them. Those that are not finite are holes.
struct Heights {
  ConstArrayView image;
  const ValueScale* scale;  ///< Maps samples to levels. It is an address in the stream's context.
  Box known;                ///< The part of the image that lies inside the field.
  Box vertices;             ///< The samples that get vertices. The first is at the frame's origin.
};

struct LevelsOfHeights {
  explicit LevelsOfHeights(const Heights& heights, const Dimensions& first = {})
      : values(heights.image),
        width(heights.image.layout.dimensions[0]),
        start(first[1] * width + first[0]),
        scale(heights.scale) {}

  PORTABLE float at(std::int64_t x, std::int64_t y) const {
    const float level = scale->at(values, start + y * width + x);
    // OpenGL drops the triangles of a NaN vertex, but would stretch those of an infinite one.
    return std::isfinite(level) ? level : NAN;
  }

  ElementReader values;
  std::int64_t width;
  std::int64_t start;
  const ValueScale* scale;
};

void writeHeightPositions(Stream stream, const Heights& heights, const HeightFrame& frame, Float3* positions);
void writeHeightNormals(Stream stream, const Heights& heights, const HeightFrame& frame, Float3* normals);

/// A float for each of the image's samples, which is NaN for a hole.
void writeLevelTexture(Stream stream, const Heights& heights, Destination texture);
/// An Rgba for each of the image's samples: the normal times 127 plus 128, with an opacity of 0 for a hole. The frame's
/// steps must be about 1 long.
void writeNormalTexture(Stream stream, const Heights& heights, const HeightFrame& frame, Destination texture);

}  // namespace inventor_cuda::algorithms
