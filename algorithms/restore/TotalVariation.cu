#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "algorithms/convert/Convert.h"
#include "algorithms/core/Elements.h"
#include "algorithms/core/ForEach.h"
#include "algorithms/restore/Denoise.h"

/// Chambolle's projection (2004). Its dual field is a flux between neighbours, here in units of the strength. No flux
/// crosses the array's sides or enters a hole.
namespace inventor_cuda::algorithms {
namespace {

template <class Real>
struct Chambolle {
  /// A call takes a run along z, and carries over the values that two slices share.
  static constexpr int slicesPerCall = 8;
  using Flux = std::array<Real, 3>;

  /// An axis of length 1 has no flux array.
  PORTABLE Real fluxAt(int axis, std::int64_t index, bool exists = true) const {
    return exists && flux[axis] ? flux[axis][index] : 0;
  }
  PORTABLE Flux fluxesAt(std::int64_t index) const { return {fluxAt(0, index), fluxAt(1, index), fluxAt(2, index)}; }

  /// A sample's current value, from the fluxes that leave it and those that leave the samples before it.
  PORTABLE Real valueAt(std::int64_t index, const Flux& own, const Flux& before) const {
    return std::fma(strength, (before[0] - own[0]) + (before[1] - own[1]) + (before[2] - own[2]), source[index]);
  }

  PORTABLE void operator()(std::int64_t x, std::int64_t y, std::int64_t group) const {
    const std::int64_t first = group * slicesPerCall;
    const auto left = static_cast<int>(lesserOf<std::int64_t>(size[2] - first, slicesPerCall + 1));
    const auto [alongX, alongY, alongZ] = strides;
    const bool hasLeft = x > 0;
    const bool hasAbove = y > 0;
    const bool hasRight = x + 1 < size[0];
    const bool hasBelow = y + 1 < size[1];
    std::int64_t index = x * alongX + y * alongY + first * alongZ;
    const auto valueWith = [&](std::int64_t at, const Flux& own, Real fromFront) {
      return valueAt(at, own, {fluxAt(0, at - alongX, hasLeft), fluxAt(1, at - alongY, hasAbove), fromFront});
    };
    Flux own = fluxesAt(index);
    Real value = valueWith(index, own, fluxAt(2, index - alongZ, first > 0));
    NO_UNROLL
    for (int slice = 0; slice < lesserOf(left, slicesPerCall); ++slice, index += alongZ) {
      const bool hasBack = slice + 1 < left;
      const Flux back = hasBack ? fluxesAt(index + alongZ) : Flux{};
      const Real backValue = hasBack ? valueWith(index + alongZ, back, own[2]) : value;
      if (result) {
        result[index] = value;
      } else {
        const bool hasFront = first + slice > 0;
        const std::int64_t right = index + alongX;
        const std::int64_t below = index + alongY;
        const Real rightValue =
            hasRight ? valueAt(right, fluxesAt(right),
                               {own[0], fluxAt(1, right - alongY, hasAbove), fluxAt(2, right - alongZ, hasFront)})
                     : value;
        const Real belowValue =
            hasBelow ? valueAt(below, fluxesAt(below),
                               {fluxAt(0, below - alongX, hasLeft), own[1], fluxAt(2, below - alongZ, hasFront)})
                     : value;
        update(index, own, {rightValue - value, belowValue - value, backValue - value});
      }
      own = back;
      value = backValue;
    }
  }

  PORTABLE void update(std::int64_t index, const Flux& own, Flux slopes) const {
    Real square = 0;
    UNROLL
    for (Real& slope : slopes) {
      // The slope is clamped so that its square is finite too.
      slope = std::isfinite(slope) ? clamped<Real>(slope * rate, -1e18F, 1e18F) : 0;
      square = std::fma(slope, slope, square);
    }
    const Real scale = 1 / (1 + std::sqrt(square));
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (nextFlux[axis]) nextFlux[axis][index] = (own[axis] - slopes[axis]) * scale;
    }
  }

  const Real* source;
  std::array<const Real*, 3> flux;
  std::array<Real*, 3> nextFlux;
  Real* result;  ///< If not null, the step writes the result instead of the next flux.
  Dimensions size;
  Dimensions strides;
  Real strength;
  Real rate;
};

template <class Real>
void project(Stream stream, const ConstArrayView& source, const ArrayView& result, const Strengths& strengths,
             int steps, Buffer& scratch) {
  const Dimensions& size = result.layout.dimensions;
  const std::int64_t parts = result.layout.components;
  const std::int64_t count = result.layout.elementCount();
  const std::int64_t axes = std::ranges::count_if(size, [](std::int64_t length) { return length > 1; });
  Real* const memory = scratch.reserveFor<Real>(stream.context(), (2 * axes + 1) * count);
  const auto* samples = static_cast<const Real*>(source.data);
  if (source.layout.type != result.layout.type) {
    convertToFloating(stream, source, {memory + 2 * axes * count, result.layout});
    samples = memory + 2 * axes * count;
  }
  for (int part = 0; part < parts; ++part) {
    const double rate = strengths[part] > 0 ? 1 / (2 * static_cast<double>(axes) * strengths[part]) : 0;
    Chambolle<Real> step{.source = samples + part,
                         .size = size,
                         .strides = {parts, parts * size[0], parts * size[0] * size[1]},
                         .strength = static_cast<Real>(strengths[part]),
                         .rate = static_cast<Real>(std::min<double>(rate, std::numeric_limits<Real>::max()))};
    for (int done = 0; done < steps; ++done) {
      if (done > 0) checkForStop(stream);
      for (std::int64_t axis = 0, slot = done % 2; axis < 3; ++axis) {
        step.flux[axis] = step.nextFlux[axis];
        if (size[axis] > 1) step.nextFlux[axis] = memory + std::exchange(slot, slot + 2) * count + part;
      }
      if (done + 1 == steps) step.result = static_cast<Real*>(result.data) + part;
      forEach(stream, {size[0], size[1], divideRoundingUp<std::int64_t>(size[2], step.slicesPerCall)}, step);
    }
  }
}

}  // namespace

void totalVariation(Stream stream, const ConstArrayView& source, const ArrayView& result, const Strengths& strengths,
                    int steps, Buffer& scratch) {
  visitPrecision(result.layout.type, [&](auto tag) {
    project<typename decltype(tag)::Type>(stream, source, result, strengths, steps, scratch);
  });
}

}  // namespace inventor_cuda::algorithms
