#include "algorithms/color/SampleColors.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/core/QuickMath.h"
#include "algorithms/mesh/HeightField.h"

namespace inventor_cuda::algorithms {
namespace {

struct WriteHeightPosition {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t /*z*/) const {
    positions[y * width + x] = frame.place(static_cast<float>(x), static_cast<float>(y), levels.at(x, y));
  }

  LevelsOfHeights levels;
  HeightFrame frame;
  std::int64_t width;
  Float3* positions;
};

struct WriteLevel {
  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t /*z*/) const {
    // A CUDA surface is written as bytes, whatever its texel format.
    const std::uint32_t bits = bitsOf(levels.at(x, y));
    const auto part = [&](int index) { return static_cast<std::uint8_t>(bits >> 8 * index); };
    storeColor(texture, y * levels.width + x, x, y, {part(0), part(1), part(2), part(3)});
  }

  LevelsOfHeights levels;
  Destination texture;
};

/// Normals from central differences, one-sided at the field's sides and beside holes. Outside the field, the edge
/// normals are repeated.
struct WriteHeightNormal {
  WriteHeightNormal(const Heights& heights, const HeightFrame& frame, const Box& part, Float3* vectors,
                    Destination texture)
      : levels(heights, heights.known.origin),
        frame(frame),
        size(heights.known.size),
        shift{part.origin[0] - heights.known.origin[0], part.origin[1] - heights.known.origin[1]},
        width(part.size[0]),
        vectors(vectors),
        texture(texture) {}

  PORTABLE void operator()(std::int64_t column, std::int64_t row, std::int64_t /*z*/) const {
    const auto x = clamped<std::int64_t>(column + shift[0], 0, size[0] - 1);
    const auto y = clamped<std::int64_t>(row + shift[1], 0, size[1] - 1);
    const float own = levels.at(x, y);
    const auto edge = [&](Float3 step, float before, float after) {
      return step * ((std::isnan(before) ? 0.0F : 1.0F) + (std::isnan(after) ? 0.0F : 1.0F)) +
             frame.rise * ((std::isnan(after) ? own : after) - (std::isnan(before) ? own : before));
    };
    const Float3 alongX =
        edge(frame.stepX, x > 0 ? levels.at(x - 1, y) : NAN, x + 1 < size[0] ? levels.at(x + 1, y) : NAN);
    const Float3 alongY =
        edge(frame.stepY, y > 0 ? levels.at(x, y - 1) : NAN, y + 1 < size[1] ? levels.at(x, y + 1) : NAN);
    if (vectors) {
      vectors[row * width + column] = normalOf(alongX, alongY) * (frame.isMirrored ? -1.0F : 1.0F);
      return;
    }
    Float3 normal = cross(alongX, alongY);
    const float square = dot(normal, normal);
    normal = square > 0 && square < INFINITY ? normal * quickInverseRoot(square) : Float3{0, 0, 1};
    const auto byteOf = [](float part) { return toByte((part * 127 + 128) * (1.0F / 255)); };
    storeColor(
        texture, row * width + column, column, row,
        std::isnan(own) ? Rgba{128, 128, 128, 0} : Rgba{byteOf(normal.x), byteOf(normal.y), byteOf(normal.z), 255});
  }

  LevelsOfHeights levels;
  HeightFrame frame;
  Dimensions size;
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
  forEach(stream, size, WriteHeightPosition{LevelsOfHeights(heights, first), frame, size[0], positions});
}

void writeHeightNormals(Stream stream, const Heights& heights, const HeightFrame& frame, Float3* normals) {
  forEach(stream, heights.vertices.size, WriteHeightNormal(heights, frame, heights.vertices, normals, {}));
}

void writeLevelTexture(Stream stream, const Heights& heights, Destination texture) {
  forEach(stream, heights.image.layout.dimensions, WriteLevel{LevelsOfHeights(heights), texture});
}

void writeNormalTexture(Stream stream, const Heights& heights, const HeightFrame& frame, Destination texture) {
  const Box all = heights.image.layout.box();
  forEach(stream, all.size, WriteHeightNormal(heights, frame, all, nullptr, texture));
}

}  // namespace inventor_cuda::algorithms
