#pragma once

#include "algorithms/volume/EmptySpace.h"

namespace inventor_cuda::algorithms {

/// The part of a line that lies within some limits.
struct Stretch {
  /// Keeps the places at which height + slope * place is not negative.
  PORTABLE void narrow(float height, float slope) {
    if (slope > 0) from = greaterOf(from, quickQuotient(-height, slope));
    if (slope < 0) to = lesserOf(to, quickQuotient(-height, slope));
    if (slope == 0 && height < 0) to = -INFINITY;
  }

  /// Keeps the part inside the box around the samples. `last` is the position of the last sample.
  PORTABLE void narrowToBox(Float3 origin, Float3 direction, Float3 last) {
    const auto along = [&](float start, float slope, float end) {
      narrow(start + 0.5F, slope);
      narrow(end + 0.5F - start, -slope);
    };
    along(origin.x, direction.x, last.x);
    along(origin.y, direction.y, last.y);
    along(origin.z, direction.z, last.z);
  }

  PORTABLE bool exists() const { return from < to; }

  float from;
  float to;
};

/// Rays stop at even steps, whose phase differs in each pixel so that they form no bands.
PORTABLE float stopAfter(float distance, float step, float phase) {
  return (std::floor(quickQuotient(distance, step) - phase) + 1 + phase) * step;
}

/// A ray among a volume's samples.
struct Ray {
  PORTABLE Float3 at(float distance) const { return start + direction * distance; }

  PORTABLE float stopAfter(float distance) const { return algorithms::stopAfter(distance, step, phase); }

  PORTABLE Int3 cellAt(const CellGrid& grid, float distance) const {
    const Float3 place = at(distance) * quickQuotient(1, static_cast<float>(grid.side));
    const auto within = [&](float cell, int axis) {
      return clamped(static_cast<int>(cell), 0, static_cast<int>(grid.count[axis]) - 1);
    };
    return {within(place.x, 0), within(place.y, 1), within(place.z, 2)};
  }

  /// The distance at which the ray leaves the cells that are fewer than `reach` cells from `cell` along each axis.
  PORTABLE float exitFrom(const CellGrid& grid, Int3 cell, int reach) const {
    const auto along = [&](int index, float from, float slope) {
      const int wall = (index + (slope > 0 ? reach : 1 - reach)) * grid.side;
      return slope == 0 ? INFINITY : quickQuotient(static_cast<float>(wall) - from, slope);
    };
    return lesserOf(along(cell.x, start.x, direction.x),
                    lesserOf(along(cell.y, start.y, direction.y), along(cell.z, start.z, direction.z)));
  }

  Float3 start;
  Float3 direction;  ///< The displacement for a distance of 1.
  float step;
  float phase;
};

}  // namespace inventor_cuda::algorithms
