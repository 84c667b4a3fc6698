#pragma once

#include <cmath>

#include "algorithms/core/Boundary.h"
#include "algorithms/core/Elements.h"
#include "algorithms/restore/Denoise.h"

namespace inventor_cuda::algorithms {

/// What the CPU and GPU versions of non-local means share: one component of the arrays, whose axes of length 1 come
/// last. Samples are scaled so that a weight is 2^-s, where s is the sum of a patch's squared differences.
template <class Real>
struct Patches {
  /// This value stands in for a wide hole. It is so large that a pair of patches with a hole in only one gets weight 0.
  static constexpr Real hole = 1e17;

  PORTABLE std::int64_t indexOf(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return ((z * size[1] + y) * size[0] + x) * parts + part;
  }

  PORTABLE Real mirroredAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    constexpr Boundary mirrored = Boundary::REFLECT;
    return scale * source.as<Real>(indexOf(resolve(x, size[0], mirrored), resolve(y, size[1], mirrored),
                                           resolve(z, size[2], mirrored)));
  }

  /// A hole takes the mean of its neighbours, since scattered holes would otherwise leave no two patches alike.
  PORTABLE Real scaledAt(std::int64_t x, std::int64_t y, std::int64_t z) const {
    if (const Real value = mirroredAt(x, y, z); std::abs(value) < hole / 2) return value;
    Real sum = 0;
    int count = 0;
    NO_UNROLL
    for (int side = 0; side < 6; ++side) {
      const auto stepAlong = [&](int axis) { return side / 2 == axis ? side % 2 * 2 - 1 : 0; };
      const Real value = mirroredAt(x + stepAlong(0), y + stepAlong(1), z + stepAlong(2));
      sum += std::abs(value) < hole / 2 ? value : 0;
      count += std::abs(value) < hole / 2 ? 1 : 0;
    }
    return count > 0 ? sum / static_cast<Real>(count) : hole;
  }

  /// Averages the differences from the sample, so that a flat region keeps its exact value.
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
