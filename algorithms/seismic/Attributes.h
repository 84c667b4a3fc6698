#pragma once

#include <numbers>

#include "algorithms/core/Length.h"
#include "algorithms/seismic/Seismic.h"

namespace inventor_cuda::algorithms {

/// The Hilbert transform is a circular convolution with an odd kernel. This is its weight at 0 < lag < length.
PORTABLE double hilbertWeight(std::int64_t lag, std::int64_t length) {
  const double angle = std::numbers::pi * static_cast<double>(lag) / static_cast<double>(length);
  const double sign = lag % 2 == 0 ? 1 : -1;
  return (length % 2 == 0 ? (1 - sign) / std::tan(angle) : (std::cos(angle) - sign) / std::sin(angle)) /
         static_cast<double>(length);
}

/// Takes a sample and its Hilbert transform. For FREQUENCY it gives the phase, which Frequency then differentiates.
struct AttributeOfSample {
  template <class Real>
  PORTABLE Real operator()(Real value, Real quadrature) const {
    if (attribute == SeismicAttribute::HILBERT) return quadrature;
    if (attribute == SeismicAttribute::ENVELOPE) return lengthOf(value, quadrature);
    // Adding zero gives a dead trace the phase 0, whatever signs its zeros have.
    return std::atan2(quadrature + Real{0}, value + Real{0});
  }

  SeismicAttribute attribute;
};

/// As numpy.gradient of the unwrapped phase.
template <class Real>
struct Frequency {
  static PORTABLE Real wrapped(Real turn) {
    constexpr Real pi = std::numbers::pi_v<Real>;
    return turn > pi ? turn - 2 * pi : turn < -pi ? turn + 2 * pi : turn;
  }

  PORTABLE void operator()(std::int64_t x, std::int64_t trace, std::int64_t /*z*/) const {
    const Real* const here = phases + trace * length + x;
    const Real before = x > 0 ? wrapped(here[0] - here[-1]) : 0;
    const Real after = x + 1 < length ? wrapped(here[1] - here[0]) : 0;
    result[trace * length + x] = (before + after) * (x > 0 && x + 1 < length ? cyclesPerRadian / 2 : cyclesPerRadian);
  }

  const Real* phases;
  Real* result;
  std::int64_t length;
  Real cyclesPerRadian;
};

}  // namespace inventor_cuda::algorithms
