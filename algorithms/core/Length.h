#pragma once

#include <cmath>
#include <limits>

#include "algorithms/core/Portable.h"

namespace inventor_cuda::algorithms {

/// Of a vector. Only where the squares overflow or vanish does it take the slow and careful way.
template <class Real>
PORTABLE Real lengthOf(Real x, Real y, Real z = 0) {
  using Limits = std::numeric_limits<Real>;
  const Real squares = x * x + y * y + z * z;
  const bool isSafe =
      (squares > Limits::min() / Limits::epsilon() && squares <= Limits::max()) || (x == 0 && y == 0 && z == 0);
  return isSafe ? std::sqrt(squares) : std::hypot(std::hypot(x, y), z);
}

}  // namespace inventor_cuda::algorithms
