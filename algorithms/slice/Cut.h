#pragma once

#include <vector>

#include "algorithms/bricks/PageTable.h"
#include "algorithms/color/Colorize.h"
#include "algorithms/core/Matrices.h"
#include "algorithms/screen/Viewpoint.h"

namespace inventor_cuda::algorithms {

/// A plane through a volume, in the samples' indices. Its picture spans the volume along the two axes that the plane
/// follows most closely, so the picture's size stays the same while the plane moves.
class Cut {
 public:
  Cut() = default;
  /// The plane's normal must not be zero. `isOutlined` leaves only the borders of labels, and makes those opaque.
  Cut(const Dimensions& size, const Vector4& plane, bool isLinear, bool isOutlined = false);

  /// The corners of the polygon where the plane cuts the volume, in order. Empty if the plane misses the volume.
  const std::vector<Double3>& corners() const { return corners_; }
  Float2 texCoordAt(Double3 place) const;

  std::int64_t width() const { return size_[across_] * fineness_; }
  std::int64_t height() const { return size_[up_] * fineness_; }
  bool isLinear() const { return isLinear_; }

  /// Values are interpolated before they are coloured.
  void paint(Stream stream, const ConstArrayView& volume, const Colors& colors, Destination picture) const;
  /// Paints a texel for each pixel of `view` from an atlas of bricks, and asks for the bricks that the view needs.
  void paint(Stream stream, const ConstArrayView& atlas, const PageTable* pages, const Viewpoint& view,
             const Colors& colors, Destination picture) const;

 private:
  /// The point of the plane at two indices along the picture's axes.
  Double3 pointAt(double across, double up) const;
  void findCorners();

  Dimensions size_{};
  Vector4 plane_{};
  int through_ = 2;
  int across_ = 0;
  int up_ = 1;
  std::int64_t fineness_ = 1;  ///< Texels to a sample.
  bool isLinear_ = true;
  bool isOutlined_ = false;
  std::vector<Double3> corners_;
};

}  // namespace inventor_cuda::algorithms
