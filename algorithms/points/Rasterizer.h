#pragma once

#include <optional>

#include "algorithms/color/Colorize.h"
#include "algorithms/core/Words.h"
#include "algorithms/mesh/Vectors.h"
#include "algorithms/screen/Fragments.h"
#include "interop/Buffer.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

inline constexpr int maxPointSize = 64;

struct Points {
  ConstArrayView positions;              ///< Real, with two to four components.
  std::optional<ConstArrayView> values;  ///< What `colors` colours them by.
  Colors colors;
};

struct PointStyle {
  int size = 1;
  Float3 color{};  ///< Of points that have no values.
  float opacity = 1;
  bool isShaded = false;
};

/// The depth range of the cloud, estimated from a few of its points. Any stray point would stretch a bounding box.
struct DepthSamples {
  static constexpr int count = 256;

  std::array<float, count> depths;
  float mean;
  float deviation;
};

/// `samples` is an address in the stream's context.
void sampleDepths(Stream stream, const ConstArrayView& positions, const PivotedView& pivoted, DepthSamples* samples);

/// The high 32 bits are the distance behind the near plane, as a float's bits. The low 32 bits are the colour.
using Pixel = std::uint64_t;
constexpr Pixel noPoint = ~Pixel{0};

PORTABLE float depthOf(Pixel pixel) { return floatOf(static_cast<std::uint32_t>(pixel >> 32)); }

/// Leaves a Pixel in `pixelMemory` for each pixel of the viewport.
void findNearestPoints(Stream stream, const Points& points, const PivotedView& pivoted, const PointStyle& style,
                       Buffer& pixelMemory, Buffer& scratch);

/// Writes the window depth and the colour of each pixel. With a depth `cue`, shading also darkens farther points.
void shadePoints(Stream stream, const Pixel* pixels, const DepthSamples* cue, const Viewpoint& view,
                 const PointStyle& style, const Fragments& fragments);

/// Draws points as squares, without OpenGL, which is many times slower at it. A pixel is a word of 64 bits with the
/// depth above the colour, so one atomic minimum keeps the nearest point, and the order of the points does not matter.
class Rasterizer {
 public:
  /// Shading darkens a pixel that lies behind its neighbours, and if the points have no values, the farther ones too.
  /// The fragments have one sample for each pixel.
  void draw(Stream stream, const Points& points, const Viewpoint& view, const PointStyle& style,
            const Fragments& fragments);

 private:
  Buffer pixels_;
  Buffer widened_;
  Buffer depthSamples_;
};

}  // namespace inventor_cuda::algorithms
