#pragma once

#include <array>
#include <numbers>

#include "tests/support/Arrays.h"

/// The definition of the Fourier transform, in double, as the reference for the fast ones.
namespace test {

using Axes = std::array<bool, 3>;

inline std::int64_t strideOf(const Layout& layout, int axis) {
  std::int64_t stride = layout.components;
  for (int faster = 0; faster < axis; ++faster) stride *= layout.dimensions[faster];
  return stride;
}

/// On pairs of doubles, and unchecked, since it would take most of the tests' time.
__attribute__((no_sanitize("address", "undefined"))) inline std::complex<double> termOfDft(
    const double* line, std::int64_t stride, const double* roots, std::int64_t length, std::int64_t k) {
  double real = 0;
  double imaginary = 0;
  for (std::int64_t j = 0, root = 0; j < length; ++j, line += 2 * stride) {
    real += line[0] * roots[2 * root] - line[1] * roots[2 * root + 1];
    imaginary += line[0] * roots[2 * root + 1] + line[1] * roots[2 * root];
    root += root + k < length ? k : k - length;
  }
  return {real, imaginary};
}

/// Scaled as numpy.fft.fftn and ifftn.
inline Values directDft(Values values, const Layout& layout, const Axes& axes, bool inverse) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!axes[axis]) continue;
    const std::int64_t length = layout.dimensions[axis];
    const std::int64_t stride = strideOf(layout, axis);
    Values roots(length);
    for (std::int64_t k = 0; k < length; ++k) {
      const double turns = static_cast<double>(k) / static_cast<double>(length);
      roots[k] =
          std::polar(inverse ? 1 / static_cast<double>(length) : 1, (inverse ? 2 : -2) * std::numbers::pi * turns);
    }
    Values result(values.size());
    for (std::int64_t index = 0; index < std::ssize(values); ++index) {
      const std::int64_t k = index / stride % length;
      const std::complex<double>* line = &values[index - k * stride];
      result[index] = termOfDft(reinterpret_cast<const double*>(line), stride,
                                reinterpret_cast<const double*>(roots.data()), length, k);
    }
    values = std::move(result);
  }
  return values;
}

inline std::string textOf(const Axes& axes) {
  return std::string(axes[0] ? "1" : "0") + (axes[1] ? " 1" : " 0") + (axes[2] ? " 1" : " 0");
}

}  // namespace test
