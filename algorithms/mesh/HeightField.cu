#include "algorithms/core/ForEach.h"
#include "algorithms/mesh/GridNormals.h"
#include "algorithms/mesh/HeightField.h"

namespace inventor_cuda::algorithms {
namespace {

struct HeightSurface {
  PORTABLE Float3 vertexAt(std::int64_t x, std::int64_t y) const {
    const float level = scale->at(heights, y * width + x);
    // OpenGL drops the triangles of a NaN vertex, but would stretch those of an infinite one.
    return frame.place(static_cast<float>(x), static_cast<float>(y),
                       std::isfinite(level) ? level : std::numeric_limits<float>::quiet_NaN());
  }

  ElementReader heights;
  std::int64_t width;
  const ValueScale* scale;
  HeightFrame frame;
};

struct WriteHeights {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t /*z*/) const {
    positions[y * surface.width + x] = surface.vertexAt(x, y);
  }

  HeightSurface surface;
  Float3* positions;
};

}  // namespace

HeightFrame::HeightFrame(const Layout& layout, std::optional<float> height)
    : origin(columnOf(layout.matrix, 3).as<float>()),
      stepX(columnOf(layout.matrix, 0).as<float>()),
      stepY(columnOf(layout.matrix, 1).as<float>()) {
  const Float3 across = normalOf(stepX, stepY);
  const Float3 stepZ = columnOf(layout.matrix, 2).as<float>();
  const Float3 up = lengthOf(stepZ) > 0 ? stepZ * (1 / lengthOf(stepZ)) : across;
  const float longerSide = greaterOf(lengthOf(stepX) * static_cast<float>(layout.dimensions[0] - 1),
                                     lengthOf(stepY) * static_cast<float>(layout.dimensions[1] - 1));
  rise = up * height.value_or(longerSide / 10);
  isMirrored = dot(across, up) < 0;
}

void writeHeightPositions(Stream stream, const ConstArrayView& heights, const ValueScale* scale,
                          const HeightFrame& frame, Float3* positions) {
  const Dimensions& size = heights.layout.dimensions;
  forEach(stream, size, WriteHeights{{ElementReader(heights), size[0], scale, frame}, positions});
}

void writeHeightNormals(Stream stream, const ConstArrayView& heights, const ValueScale* scale, const HeightFrame& frame,
                        Float3* normals) {
  const Dimensions& size = heights.layout.dimensions;
  HeightSurface surface{ElementReader(heights), size[0], scale, frame};
  // Map coordinates, far from their origin, would round the small differences away.
  surface.frame.origin = {};
  forEach(stream, size,
          WriteGridNormals<HeightSurface>{surface, {size[0], size[1]}, frame.isMirrored ? -1.0F : 1.0F, normals});
}

}  // namespace inventor_cuda::algorithms
