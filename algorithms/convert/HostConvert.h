#pragma once

#include <cmath>

#include "algorithms/core/Complex.h"
#include "interop/ArrayView.h"

namespace inventor_cuda::algorithms {

struct Scaling {
  PORTABLE double operator()(double value) const { return value * scale + shift; }
  PORTABLE Complex<double> operator()(Complex<double> value) const { return {(*this)(value.re), value.im * scale}; }

  double scale;
  double shift;
};

/// The CPU implementation, for a real result.
void convertOnHost(const ConstArrayView& source, const ArrayView& result, Scaling scaling);

}  // namespace inventor_cuda::algorithms
