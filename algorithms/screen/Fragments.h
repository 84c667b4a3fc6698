#pragma once

#include "algorithms/mesh/VectorReader.h"
#include "algorithms/screen/Layer.h"
#include "algorithms/screen/Viewpoint.h"
#include "interop/Stream.h"

namespace inventor_cuda::algorithms {

/// The nearest fragment that kernels have drawn, for each sample of the viewport. A fragment is one word with the depth
/// in the high bits, so one atomic minimum is the depth test. The low bits hold the colour, or before shading the
/// triangle's number.
struct Fragments {
  using Word = std::uint64_t;
  static constexpr Word none = ~Word{0};
  static constexpr Word shaded = Word{1} << 32;

  /// `depth` is a window depth, from 0 to 1.
  static PORTABLE Word wordOf(float depth, std::uint32_t contents) { return Word{bitsOf(depth)} << 33 | contents; }
  static PORTABLE float depthOf(Word word) { return floatOf(static_cast<std::uint32_t>(word >> 33)); }

  /// A pixel's samples are a block, as ScreenLayer shows them.
  PORTABLE Word& at(int x, int y, int sample) const {
    const int across = lesserOf(samples, 2);
    return words[(std::int64_t{y} * ((samples + 1) >> 1) + (sample >> 1)) * width * across + x * across + (sample & 1)];
  }

  std::int64_t count() const { return std::int64_t{width} * height * samples; }

  Word* words = nullptr;
  int width = 0;
  int height = 0;
  int samples = 1;  ///< 1, 2, 4 or 8.
};

/// Takes a distance behind the near plane to the window's depth.
struct DepthScale {
  explicit DepthScale(const Viewpoint& view)
      : range(view.depthRange),
        deepest(static_cast<float>(view.distanceAt(1) - view.distanceAt(-1))),
        divisorSlope(static_cast<float>(-view.projection[3][2])),
        nearDivisor(static_cast<float>(view.projection[3][3] - view.projection[3][2] * view.distanceAt(-1))),
        factor((nearDivisor + divisorSlope * deepest) / deepest * (range[1] - range[0])) {}

  /// The perspective divisor w, which grows with depth.
  PORTABLE float divisorAt(float behind) const { return nearDivisor + divisorSlope * behind; }
  PORTABLE float depthAt(float behind) const {
    return clamped(range[0] + behind / divisorAt(behind) * factor, 0.0F, 1.0F);
  }

  std::array<float, 2> range;
  float deepest;
  float divisorSlope;
  float nearDivisor;
  float factor;
};

void clear(Stream stream, const Fragments& fragments);

/// Writes a depth and a colour for each sample.
void copyToLayer(Stream stream, const Fragments& fragments, Destination layer);

/// Lowers the two depths that castRays() will read from `layer`, where the fragments are nearer.
void limitDepths(Stream stream, const Fragments& fragments, const ScreenRegion& region, Destination layer);

/// Positions are made relative to the eye before they are rounded or multiplied, so map coordinates keep their detail.
struct PivotedView {
  explicit PivotedView(const Viewpoint& plain) {
    if (const std::optional<Matrix> fromEye = inverse(plain.toEye)) pivot = columnOf(*fromEye, 3).as<float>();
    view = plain.before(translationBy(pivot.as<double>()));
  }

  /// A point's height above this plane is its distance behind the near plane.
  HalfSpace depthPlane() const { return halfSpaceOf(planeBefore(view.toEye, {0, 0, -1, -view.distanceAt(-1)})); }

  Float3 pivot{};
  Viewpoint view;  ///< For positions from which the pivot has been subtracted.
};

struct FloatTriples {
  PORTABLE Float3 at(std::int64_t point) const {
    const float* const parts = values + point * stride;
    return Float3{parts[0], parts[1], parts[2]} - pivot;
  }

  const float* values;
  int stride;
  Float3 pivot;
};

struct AnyPositions {
  PORTABLE Float3 at(std::int64_t point) const { return (values.at<double>(point) - pivot.as<double>()).as<float>(); }

  VectorReader values;
  Float3 pivot;
};

}  // namespace inventor_cuda::algorithms
