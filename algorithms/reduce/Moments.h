#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "algorithms/core/Elements.h"

namespace inventor_cuda::algorithms {

/// What elements of type T are added up in.
template <class T>
using Wide = std::conditional_t<isComplexValue<T>, Complex<double>, double>;

/// Complex numbers go by magnitude. Ties are broken by value, so that no schedule changes the winner.
template <class T>
PORTABLE bool precedes(T a, T b) {
  if constexpr (std::is_same_v<T, Complex<float>>) {
    // Floats settle all but near ties, and squares that overflow or vanish.
    const float sizeOfA = a.re * a.re + a.im * a.im;
    const float sizeOfB = b.re * b.re + b.im * b.im;
    if (std::abs(sizeOfA - sizeOfB) > 0x1p-21F * (sizeOfA + sizeOfB) + 0x1p-120F) return sizeOfA < sizeOfB;
    if (a.re == b.re && a.im == b.im) return false;
  }
  if constexpr (isComplexValue<T>) {
    double sizeOfA = squaredMagnitude(a);
    double sizeOfB = squaredMagnitude(b);
    if (sizeOfA == sizeOfB) {  // Perhaps only because both squares overflowed or vanished.
      sizeOfA = magnitude(a);
      sizeOfB = magnitude(b);
    }
    if (sizeOfA != sizeOfB) return sizeOfA < sizeOfB;
    return a.re != b.re ? a.re < b.re : a.im < b.im;
  } else {
    return a < b;
  }
}

/// The summary of a part of an array. Value is double or Complex<double>.
template <class Value>
struct Moments {
  std::int64_t count;
  std::int64_t skipped;
  double squaredDeviations;  ///< From this part's own mean.
  Value sum;
  Value min;
  Value max;
};

struct Merge {
  template <class Value>
  PORTABLE Moments<Value> operator()(const Moments<Value>& a, const Moments<Value>& b) const {
    Moments<Value> both = a.count > 0 ? a : b;
    both.skipped = a.skipped + b.skipped;
    if (a.count == 0 || b.count == 0) return both;
    const auto countOfA = static_cast<double>(a.count);
    const auto countOfB = static_cast<double>(b.count);
    const double squaredGap = squaredMagnitude(a.sum / countOfA - b.sum / countOfB);
    both.count += b.count;
    both.squaredDeviations += b.squaredDeviations + squaredGap * (countOfA * countOfB / (countOfA + countOfB));
    both.sum = a.sum + b.sum;
    if (precedes(b.min, a.min)) both.min = b.min;
    if (precedes(a.max, b.max)) both.max = b.max;
    return both;
  }
};

}  // namespace inventor_cuda::algorithms
