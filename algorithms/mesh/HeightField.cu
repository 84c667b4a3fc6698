#include "algorithms/color/SampleColors.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/mesh/GridNormals.h"
#include "algorithms/mesh/HeightField.h"

namespace inventor_cuda::algorithms {
namespace {

struct HeightSurface {
  PORTABLE Float3 vertexAt(std::int64_t x, std::int64_t y) const {
    return frame.place(static_cast<float>(x), static_cast<float>(y), levels.at(x, y));
  }

  LevelsOfHeights levels;
  HeightFrame frame;
};

struct WriteHeights {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t /*z*/) const {
    if (positions) {
      positions[y * width + x] = surface.vertexAt(x, y);
    } else {
      const std::uint32_t bits = bitsOf(surface.levels.at(x, y));
      const auto part = [&](int index) { return static_cast<std::uint8_t>(bits >> 8 * index); };
      storeColor(texture, y * width + x, x, y, {part(0), part(1), part(2), part(3)});
    }
  }

  HeightSurface surface;
  std::int64_t width;
  Float3* positions;
  Destination texture{};
};

struct WriteHeightNormals {
  WriteHeightNormals(const Heights& heights, HeightFrame frame, const Box& part, Float3* vectors, Destination texture)
      : normals{{LevelsOfHeights(heights, heights.known.origin), frame},
                {heights.known.size[0], heights.known.size[1]},
                frame.isMirrored ? -1.0F : 1.0F},
        shift{part.origin[0] - heights.known.origin[0], part.origin[1] - heights.known.origin[1]},
        width(part.size[0]),
        vectors(vectors),
        texture(texture) {
    // Map coordinates, far from their origin, would round the small differences away.
    normals.surface.frame.origin = {};
  }

  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t /*z*/) const {
    const auto knownX = clamped<std::int64_t>(x + shift[0], 0, normals.grid.width - 1);
    const auto knownY = clamped<std::int64_t>(y + shift[1], 0, normals.grid.height - 1);
    const Float3 normal = normals.at(knownX, knownY);
    if (vectors) {
      vectors[y * width + x] = normal;
      return;
    }
    const auto byteOf = [](float part) { return toByte((part * 127 + 128) * (1.0F / 255)); };
    const bool isHole = std::isnan(normals.surface.levels.at(knownX, knownY));
    storeColor(texture, y * width + x, x, y,
               isHole ? Rgba{128, 128, 128, 0} : Rgba{byteOf(normal.x), byteOf(normal.y), byteOf(normal.z), 255});
  }

  GridNormals<HeightSurface> normals;
  Dimensions shift;
  std::int64_t width;
  Float3* vectors;
  Destination texture;
};

}  // namespace

HeightFrame HeightFrame::of(const Layout& layout, std::optional<float> height) {
  const Float3 stepX = columnOf(layout.matrix, 0).as<float>();
  const Float3 stepY = columnOf(layout.matrix, 1).as<float>();
  const Float3 across = normalOf(stepX, stepY);
  const Float3 stepZ = columnOf(layout.matrix, 2).as<float>();
  const Float3 up = lengthOf(stepZ) > 0 ? stepZ * (1 / lengthOf(stepZ)) : across;
  const float longerSide = greaterOf(lengthOf(stepX) * static_cast<float>(layout.dimensions[0] - 1),
                                     lengthOf(stepY) * static_cast<float>(layout.dimensions[1] - 1));
  return {columnOf(layout.matrix, 3).as<float>(), stepX, stepY, up * height.value_or(longerSide / 10),
          dot(across, up) < 0};
}

void writeHeightPositions(Stream stream, const Heights& heights, const HeightFrame& frame, Float3* positions) {
  const auto& [first, size] = heights.vertices;
  forEach(stream, size, WriteHeights{{LevelsOfHeights(heights, first), frame}, size[0], positions});
}

void writeHeightNormals(Stream stream, const Heights& heights, const HeightFrame& frame, Float3* normals) {
  forEach(stream, heights.vertices.size, WriteHeightNormals(heights, frame, heights.vertices, normals, {}));
}

void writeLevelTexture(Stream stream, const Heights& heights, Destination texture) {
  const Layout& layout = heights.image.layout;
  forEach(stream, layout.dimensions,
          WriteHeights{{LevelsOfHeights(heights), {}}, layout.dimensions[0], nullptr, texture});
}

void writeNormalTexture(Stream stream, const Heights& heights, const HeightFrame& frame, Destination texture) {
  const Box all = heights.image.layout.box();
  forEach(stream, all.size, WriteHeightNormals(heights, frame, all, nullptr, texture));
}

}  // namespace inventor_cuda::algorithms
