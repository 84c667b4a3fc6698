#include "algorithms/segment/Crofton.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "algorithms/mesh/Vectors.h"
#include "interop/Error.h"

namespace inventor_cuda::algorithms {
namespace {

/// One of `count` unit vectors that are spread evenly over half of the directions in the span of `basis`.
Double3 probeAmong(const std::vector<Double3>& basis, int index, int count) {
  const double share = (index + 0.5) / count;
  if (basis.size() == 1) return basis[0];
  const double angle = std::numbers::pi * (basis.size() == 2 ? share : 2 * index * std::numbers::phi);
  const Double3 around = basis[0] * std::cos(angle) + basis[1] * std::sin(angle);
  return basis.size() == 2 ? around : around * std::sqrt(1 - share * share) + basis[2] * share;
}

using PerDirection = std::array<double, GridMeasure::directionCount>;

/// Weights for the directions, such that the weighted projections of a flat piece add up to nearly the same however it
/// is turned. Solves non-negative least squares by coordinate descent. The sum is 1, which is exact for a ball.
PerDirection sharesOf(const std::array<Double3, GridMeasure::directionCount>& units,
                      const std::vector<Double3>& basis) {
  constexpr int probes = 1 << 12;
  constexpr int rounds = 400;
  std::array<PerDirection, GridMeasure::directionCount> products{};
  PerDirection sums{};
  for (int index = 0; index < probes; ++index) {
    const Double3 normal = probeAmong(basis, index, probes);
    PerDirection shadows{};
    std::ranges::transform(units, shadows.begin(), [&](Double3 unit) { return std::abs(dot(unit, normal)); });
    for (std::size_t one = 0; one < units.size(); ++one) {
      sums[one] += shadows[one];
      for (std::size_t other = 0; other < units.size(); ++other) products[one][other] += shadows[one] * shadows[other];
    }
  }
  PerDirection shares{};
  for (std::size_t step = 0; step < rounds * units.size(); ++step) {
    const std::size_t one = step % units.size();
    const double rest = sums[one] - std::inner_product(shares.begin(), shares.end(), products[one].begin(), 0.0);
    if (sums[one] > 0) shares[one] = std::max(shares[one] + rest / products[one][one], 0.0);
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace

GridMeasure::GridMeasure(const Layout& layout) : sampleSize(1) {
  const auto counts = [&](int axis) { return layout.dimensions[axis] > 1 || (axis == 0 && layout.sampleCount() <= 1); };
  std::vector<Double3> basis;
  for (int axis = 0; axis < 3; ++axis) {
    if (!counts(axis)) continue;
    Double3 step = columnOf(layout.matrix, axis);
    for (const Double3& other : basis) step = step - other * dot(step, other);
    sampleSize *= lengthOf(step);
    basis.push_back(step * (1 / lengthOf(step)));
  }
  if (!std::isnormal(sampleSize)) throw Error("its matrix gives a sample no size in the world");
  rank = static_cast<int>(basis.size());

  std::array<Double3, directionCount> units{};
  std::array<double, directionCount> linesPerArea{};
  for (int index = 0; index < directionCount; ++index) {
    const auto [x, y, z] = directionOf(index);
    if ((x != 0 && !counts(0)) || (y != 0 && !counts(1)) || (z != 0 && !counts(2))) continue;
    const Double3 step =
        columnOf(layout.matrix, 0) * x + columnOf(layout.matrix, 1) * y + columnOf(layout.matrix, 2) * z;
    units[index] = step * (1 / lengthOf(step));
    linesPerArea[index] = lengthOf(step) / sampleSize;
  }
  // The surface of a convex body is this many times its mean projection (Cauchy's formula).
  const double shadows = std::array{2.0, std::numbers::pi, 4.0}[rank - 1];
  PerDirection areas = sharesOf(units, basis);
  for (int index = 0; index < directionCount; ++index)
    areas[index] *= areas[index] > 0 ? shadows / linesPerArea[index] : 0;
  surfacePerWeight = std::accumulate(areas.begin(), areas.end(), 0.0) * 0x1p-24;
  std::ranges::transform(areas, weights.begin(), [&](double area) { return std::lround(area / surfacePerWeight); });
}

}  // namespace inventor_cuda::algorithms
