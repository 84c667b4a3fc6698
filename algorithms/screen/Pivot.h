#pragma once

#include "algorithms/mesh/VectorReader.h"
#include "algorithms/screen/Viewpoint.h"

namespace inventor_cuda::algorithms {

/// Positions are taken from the eye before they are rounded or multiplied, so map coordinates keep their detail.
struct PivotedView {
  explicit PivotedView(const Viewpoint& plain) {
    if (const std::optional<Matrix> fromEye = inverse(plain.toEye)) pivot = columnOf(*fromEye, 3).as<float>();
    view = plain.before(translationBy(pivot.as<double>()));
  }

  /// A point's height above it is its distance behind the near plane.
  HalfSpace depthPlane() const { return halfSpaceOf(planeBefore(view.toEye, {0, 0, -1, -view.distanceAt(-1)})); }

  Float3 pivot{};
  Viewpoint view;  ///< Of positions less the pivot.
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
