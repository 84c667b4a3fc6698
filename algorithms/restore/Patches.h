#pragma once

#include <cmath>

#include "algorithms/core/Boundary.h"
#include "algorithms/core/Elements.h"
#include "algorithms/restore/Denoise.h"

namespace inventor_cuda::algorithms {

/// What the two schedules of non-local means share: one component of the arrays, whose axes of length 1 come last.
/// Samples are scaled so that a weight is 2 to the minus sum of a patch's squared differences.
template <class Real>
struct Patches {
  /// It gives a weight of 0 to each patch that has a hole where the other has none.
  static constexpr Real hole = 1e17;

  PORTABLE std::int64_t indexOf(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return ((z * size[1] + y) * size[0] + x) * parts + part;
  }

  PORTABLE Real scaledAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    constexpr Boundary mirrored = Boundary::REFLECT;
    const Real value = scale * source.as<Real>(indexOf(resolve(x, size[0], mirrored), resolve(y, size[1], mirrored),
                                                       resolve(z, size[2], mirrored)));
    return std::abs(value) < hole / 2 ? value : hole;
  }

  /// The mean is of differences from the sample, so a flat part keeps its very value.
  PORTABLE void write(std::int64_t x, std::int64_t y, std::int64_t z, float differences, float weights) const {
    if (x >= size[0] || y >= size[1] || z >= size[2]) return;
    const std::int64_t index = indexOf(x, y, z);
    result[index] = source.as<Real>(index) + static_cast<Real>(differences / weights) * inverseScale;
  }

  ElementReader source;
  Real* result;
  Dimensions size;
  int parts;
  int part;
  Real scale;
  Real inverseScale;
};

template <class Real>
void comparePatchesOnHost(const Patches<Real>& patches);

}  // namespace inventor_cuda::algorithms
