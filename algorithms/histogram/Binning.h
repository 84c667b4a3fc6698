#pragma once

#include <type_traits>

#include "algorithms/core/Elements.h"

namespace inventor_cuda::algorithms {

/// The narrowest type that holds every element exactly, or its magnitude.
template <class T>
using BinnedAs = std::conditional_t<sizeof(T) <= 2 || std::is_same_v<T, float>, float, double>;

/// Finds an element's bin by comparing it with the edges, so that rounding puts none on the wrong side of one.
template <class Real>
struct Binning {
  /// -1 for an element outside the range.
  template <class T>
  PORTABLE int binOf(T element, const Real* edges) const {
    Real value = 0;
    if constexpr (isComplexValue<T>) {
      value = static_cast<decltype(element.re)>(magnitude(element));
    } else {
      value = static_cast<Real>(element);
    }
    if (!(value >= low && value <= high)) return -1;
    if (canGuess) {
      const int nearestEdge =
          lesserOf(static_cast<int>((value - low) * binsPerUnit + static_cast<Real>(0.5)), bins - 1);
      return nearestEdge - (value < edges[nearestEdge] ? 1 : 0);
    }
    int bin = 0;
    for (int above = bins; above - bin > 1;) {
      const int middle = (bin + above) / 2;
      (value < edges[middle] ? above : bin) = middle;
    }
    return bin;
  }

  Real low;
  Real high;
  Real binsPerUnit;
  int bins;
  /// Whether arithmetic finds the nearest edge, which it does unless bins are hardly wider than a rounding error.
  bool canGuess;
};

}  // namespace inventor_cuda::algorithms
