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

/// Evenly spread over half of the directions that these unit vectors span.
Double3 probeAmong(const std::vector<Double3>& basis, int index, int count) {
  const double share = (index + 0.5) / count;
  if (basis.size() == 1) return basis[0];
  const double angle = std::numbers::pi * (basis.size() == 2 ? share : 2 * index * std::numbers::phi);
  const Double3 around = basis[0] * std::cos(angle) + basis[1] * std::sin(angle);
  return basis.size() == 2 ? around : around * std::sqrt(1 - share * share) + basis[2] * share;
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
  constexpr int probes = 1 << 14;
  // A convex surface is so many times its mean shadow.
  const double shadows = std::array{2.0, std::numbers::pi, 4.0}[rank - 1];
  std::array<double, directionCount> areas{};
  for (int index = 0; index < probes; ++index) {
    const Double3 probe = probeAmong(basis, index, probes);
    const auto nearest =
        std::ranges::max_element(units, {}, [&](Double3 unit) { return std::abs(dot(unit, probe)); }) - units.begin();
    areas[nearest] += shadows / probes / linesPerArea[nearest];
  }
  surfacePerWeight = std::accumulate(areas.begin(), areas.end(), 0.0) * 0x1p-24;
  std::ranges::transform(areas, weights.begin(), [&](double area) { return std::lround(area / surfacePerWeight); });
}

}  // namespace inventor_cuda::algorithms
