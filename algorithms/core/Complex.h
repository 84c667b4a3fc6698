#pragma once

#include <cmath>

#include "algorithms/core/Portable.h"

namespace inventor_cuda::algorithms {

/// Laid out as cuFFT, FFTW and NumPy lay theirs out, and aligned so that a GPU loads it in one piece.
template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;

  friend PORTABLE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend PORTABLE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend PORTABLE Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend PORTABLE Complex operator*(Complex a, Real factor) { return {a.re * factor, a.im * factor}; }
  friend PORTABLE Complex operator/(Complex a, Real divisor) { return {a.re / divisor, a.im / divisor}; }
};

template <class T>
inline constexpr bool isComplexValue = false;
template <class Real>
inline constexpr bool isComplexValue<Complex<Real>> = true;

template <class T>
PORTABLE double squaredMagnitude(T value) {
  if constexpr (isComplexValue<T>) {
    return squaredMagnitude(value.re) + squaredMagnitude(value.im);
  } else {
    return static_cast<double>(value) * static_cast<double>(value);
  }
}

template <class Real>
PORTABLE double magnitude(Complex<Real> value) {
  // The square of a float cannot overflow a double, and sqrt is much quicker than hypot.
  if constexpr (sizeof(Real) < sizeof(double)) {
    return std::sqrt(squaredMagnitude(value));
  } else {
    return std::hypot(value.re, value.im);
  }
}

}  // namespace inventor_cuda::algorithms
