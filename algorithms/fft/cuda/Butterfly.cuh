#pragma once

#include "algorithms/core/Complex.h"

/// DFTs of a few values in registers, for NVRTC. All loops unroll, and all roots become constants.
namespace inventor_cuda::algorithms {

/// exp(-2πi k / count), from the Taylor series, since the library's functions are not constexpr.
template <class Real, int count>
struct Roots {
  constexpr Roots() {
    for (int k = 0; k < count; ++k) {
      const double angle = -2 * M_PI * (2 * k < count ? k : k - count) / count;
      double parts[2]{};
      double term = 1;
      for (int power = 0; power < 32; term *= angle / ++power) parts[power % 2] += power % 4 < 2 ? term : -term;
      at[k] = {static_cast<Real>(parts[0]), static_cast<Real>(parts[1])};
    }
  }

  Complex<Real> at[count]{};
};

constexpr int leastFactorOf(int number) {
  int factor = 2;
  while (number % factor != 0) ++factor;
  return factor;
}

/// The highest power of the least factor that divides the number.
constexpr int primePowerOf(int number) {
  int power = 1;
  while (number % (power * leastFactorOf(number)) == 0) power *= leastFactorOf(number);
  return power;
}

template <int radix, class Real>
PORTABLE void butterfly(Complex<Real>* values);

/// Opposite values have conjugate roots, so their sums and differences meet real factors only.
template <int radix, class Real>
PORTABLE void oddButterfly(Complex<Real>* values) {
  using Value = Complex<Real>;
  constexpr Roots<Real, radix> roots;
  constexpr int half = radix / 2;
  const Value first = values[0];
  Value sums[half + 1];
  Value differences[half + 1];
  UNROLL
  for (int j = 1; j <= half; ++j) {
    sums[j] = values[j] + values[radix - j];
    differences[j] = values[j] - values[radix - j];
    values[0] = values[0] + sums[j];
  }
  UNROLL
  for (int k = 1; k <= half; ++k) {
    Value even = first + sums[1] * roots.at[k].re;
    Value odd = differences[1] * roots.at[k].im;
    UNROLL
    for (int j = 2; j <= half; ++j) {
      even = even + sums[j] * roots.at[j * k % radix].re;
      odd = odd + differences[j] * roots.at[j * k % radix].im;
    }
    values[k] = {even.re - odd.im, even.im + odd.re};
    values[radix - k] = {even.re + odd.im, even.im - odd.re};
  }
}

/// As a table of `rows` by `columns`. If those have no common factor, the right order needs no twiddles (Good and
/// Thomas).
template <int rows, int columns, bool isCoprime, class Real>
PORTABLE void tableButterfly(Complex<Real>* values) {
  using Value = Complex<Real>;
  constexpr int radix = rows * columns;
  constexpr Roots<Real, radix> roots;
  Value table[rows][columns];
  UNROLL
  for (int column = 0; column < columns; ++column) {
    Value line[rows];
    UNROLL
    for (int row = 0; row < rows; ++row) line[row] = values[(columns * row + (isCoprime ? rows : 1) * column) % radix];
    butterfly<rows>(line);
    UNROLL
    for (int row = 0; row < rows; ++row) {
      const int turn = isCoprime ? 0 : row * column;
      const Value value = line[row];
      table[row][column] = turn == 0 ? value : 4 * turn == radix ? Value{value.im, -value.re} : value * roots.at[turn];
    }
  }
  UNROLL
  for (int row = 0; row < rows; ++row) butterfly<columns>(table[row]);
  UNROLL
  for (int k = 0; k < radix; ++k) values[k] = table[k % rows][isCoprime ? k % columns : k / rows];
}

template <int radix, class Real>
PORTABLE void butterfly(Complex<Real>* values) {
  if constexpr (radix == 2) {
    const Complex<Real> first = values[0];
    values[0] = first + values[1];
    values[1] = first - values[1];
  } else if constexpr (radix > 2) {
    constexpr int power = primePowerOf(radix);
    constexpr int rows = power < radix ? power : radix % 8 == 0 ? 4 : leastFactorOf(radix);
    if constexpr (rows == radix) {
      oddButterfly<radix>(values);
    } else {
      tableButterfly<rows, radix / rows, (power < radix)>(values);
    }
  }
}

}  // namespace inventor_cuda::algorithms
