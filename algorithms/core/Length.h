#pragma once

#include <cmath>
#include <limits>

#include "algorithms/core/Portable.h"

namespace inventor_cuda::algorithms {

/// The length of a vector. The slow hypot() is used only where the squares would overflow or underflow.
template <class Real>
PORTABLE Real lengthOf(Real x, Real y, Real z = 0) {
  using Limits = std::numeric_limits<Real>;
  const Real squares = x * x + y * y + z * z;
  const bool isSafe =
      (squares > Limits::min() / Limits::epsilon() && squares <= Limits::max()) || (x == 0 && y == 0 && z == 0);
  return isSafe ? std::sqrt(squares) : std::hypot(std::hypot(x, y), z);
}

}  // namespace inventor_cuda::algorithms
