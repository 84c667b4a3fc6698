#pragma once

#include <cmath>
#include <cstring>
#include <numbers>

#include "algorithms/core/Words.h"
#include "algorithms/segment/Crofton.h"

/// A region's sums, and the table row that follows from them. Only operations that all devices round alike are used.
namespace inventor_cuda::algorithms {

__extension__ using Uint128 = unsigned __int128;

PORTABLE double doubleOf(Uint128 number) {
  return static_cast<double>(static_cast<std::uint64_t>(number >> 64)) * 0x1p64 +
         static_cast<double>(static_cast<std::uint64_t>(number));
}

PORTABLE double signedDoubleOf(Uint128 number) { return number >> 127 != 0 ? -doubleOf(-number) : doubleOf(number); }

struct WideSum {
  PORTABLE Uint128 value() const { return Uint128{high} << 64 | low; }
  PORTABLE void add(const WideSum& other) {
    low += other.low;
    high += other.high + (low < other.low ? 1 : 0);
  }

  std::uint64_t low;
  std::uint64_t high;
};

/// All low words come first, so that a thread waits only once for its carries.
template <std::size_t count>
PORTABLE void addAtomically(std::array<WideSum, count>& sums, const std::array<Uint128, count>& amounts) {
  std::array<std::uint64_t, count> before{};
  UNROLL
  for (std::size_t index = 0; index < count; ++index)
    before[index] = addAtomically(sums[index].low, static_cast<std::uint64_t>(amounts[index]));
  UNROLL
  for (std::size_t index = 0; index < count; ++index) {
    if (const auto rest = static_cast<std::uint64_t>((amounts[index] + before[index]) >> 64); rest != 0)
      addAtomically(sums[index].high, rest);
  }
}

/// Ranks sort as the numbers do, and are never 0.
PORTABLE std::uint64_t rankOf(double number) {
  std::uint64_t bits = 0;
  memcpy(&bits, &number, sizeof(bits));
  return bits >> 63 != 0 ? ~bits : bits | 1ULL << 63;
}

PORTABLE double numberOfRank(std::uint64_t rank) {
  const std::uint64_t bits = rank >> 63 != 0 ? rank ^ 1ULL << 63 : ~rank;
  double number = 0;
  memcpy(&number, &bits, sizeof(bits));
  return number;
}

/// A record starts as all zeros, so each minimum is stored as the maximum of the bitwise complements.
struct RegionRecord {
  PORTABLE void add(const RegionRecord& other) {
    count += other.count;
    openWeight += other.openWeight;
    for (int axis = 0; axis < 3; ++axis) {
      indices[axis] += other.indices[axis];
      first[axis] = greaterOf(first[axis], other.first[axis]);
      last[axis] = greaterOf(last[axis], other.last[axis]);
    }
    for (int index = 0; index < 6; ++index) products[index].add(other.products[index]);
    least = greaterOf(least, other.least);
    most = greaterOf(most, other.most);
    valueCount += other.valueCount;
    for (int index = 0; index < 2; ++index) steps[index].add(other.steps[index]);
  }

  PORTABLE double minimum() const { return numberOfRank(~least); }
  PORTABLE double maximum() const { return numberOfRank(most); }
  /// A value's step is its distance from the minimum in units of 2 to this power, and has up to 32 bits. So integers
  /// stay exact.
  PORTABLE int stepExponent() const {
    int exponent = 0;
    std::frexp(maximum() / 2 - minimum() / 2, &exponent);
    return greaterOf(exponent - 31, -1000);
  }

  std::uint64_t count;
  std::uint64_t openWeight;  ///< The summed Crofton weights of the neighbours outside the region.
  std::array<std::uint64_t, 3> indices;
  std::array<WideSum, 6> products;  ///< xx, yy, zz, then xy, yz and zx.
  std::array<std::uint32_t, 3> first;
  std::array<std::uint32_t, 3> last;

  std::uint64_t least;
  std::uint64_t most;
  std::uint64_t valueCount;
  std::array<WideSum, 2> steps;  ///< The sum of the values' steps, and the sum of their squares.
};

/// The sums are first moved to a whole number near each mean, exactly, so that nothing cancels.
PORTABLE double covarianceOf(Uint128 products, Uint128 a, Uint128 b, std::uint64_t count) {
  const auto size = static_cast<double>(count);
  const Uint128 nearA = static_cast<std::uint64_t>(std::rint(doubleOf(a) / size));
  const Uint128 nearB = static_cast<std::uint64_t>(std::rint(doubleOf(b) / size));
  const Uint128 moved = products - nearA * b - nearB * a + nearA * nearB * count;
  return signedDoubleOf(moved) / size -
         signedDoubleOf(a - nearA * count) / size * (signedDoubleOf(b - nearB * count) / size);
}

/// The eigenvalues of a symmetric matrix by Jacobi rotations, largest first. `on` is the diagonal, and `off[k]` is the
/// entry for the axes k and k + 1.
PORTABLE std::array<double, 3> eigenvaluesOf(std::array<double, 3> on, std::array<double, 3> off) {
  NO_UNROLL
  for (int rotation = 0; rotation < 18; ++rotation) {
    if (off[0] != 0) {
      const double half = (on[1] - on[0]) / (2 * off[0]);
      const double tangent = std::copysign(1.0, half) / (std::abs(half) + std::sqrt(half * half + 1));
      const double cosine = 1 / std::sqrt(tangent * tangent + 1);
      on = {on[0] - tangent * off[0], on[1] + tangent * off[0], on[2]};
      off = {0, cosine * (off[1] + tangent * off[2]), cosine * (off[2] - tangent * off[1])};
    }
    on = {on[1], on[2], on[0]};
    off = {off[1], off[2], off[0]};
  }
  const double low = lesserOf(on[0], on[1]);
  const double high = greaterOf(on[0], on[1]);
  return {greaterOf(high, on[2]), clamped(on[2], low, high), lesserOf(low, on[2])};
}

PORTABLE double cubeRootOf(double number) {
  int exponent = 0;
  std::frexp(number, &exponent);
  double root = std::ldexp(1.0, exponent / 3);
  NO_UNROLL
  for (int step = 0; step < 8; ++step) root = (2 * root + number / (root * root)) / 3;
  return root;
}

/// Writes the table's columns from `count` to `minor`.
PORTABLE void writeShape(const RegionRecord& sums, const Matrix& matrix, const GridMeasure& measure, double* row) {
  const auto count = static_cast<double>(sums.count);
  const double volume = count * measure.sampleSize;
  std::array<double, 3> mean{};
  std::array<std::array<double, 3>, 3> spread{};
  NO_UNROLL
  for (int index = 0; index < 6; ++index) {
    const int a = index % 3;
    const int b = (index + index / 3) % 3;
    mean[a] = static_cast<double>(sums.indices[a]) / count;
    spread[a][b] = spread[b][a] =
        covarianceOf(sums.products[index].value(), sums.indices[a], sums.indices[b], sums.count);
  }
  const auto inWorld = [&](int a, int b) {
    double sum = 0;
    for (int term = 0; term < 9; ++term) sum += matrix[a][term / 3] * spread[term / 3][term % 3] * matrix[b][term % 3];
    return sum;
  };
  std::array<double, 3> on{};
  std::array<double, 3> off{};
  row[0] = count;
  row[1] = volume;
  NO_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    row[2 + axis] = matrix[axis][0] * mean[0] + matrix[axis][1] * mean[1] + matrix[axis][2] * mean[2] + matrix[axis][3];
    row[5 + axis] = ~sums.first[axis];
    row[8 + axis] = sums.last[axis];
    on[axis] = inWorld(axis, axis);
    off[axis] = inWorld(axis, (axis + 1) % 3);
  }
  constexpr double pi = std::numbers::pi;
  const int rank = measure.rank;
  const double diameter = rank == 3 ? cubeRootOf(6 * volume / pi) : rank == 2 ? std::sqrt(4 * volume / pi) : volume;
  row[11] = diameter;
  row[12] = static_cast<double>(sums.openWeight) * measure.surfacePerWeight;
  row[13] = (rank == 3 ? pi * diameter * diameter : rank == 2 ? pi * diameter : 2) / row[12];
  const std::array<double, 3> variances = eigenvaluesOf(on, off);
  for (int axis = 0; axis < 3; ++axis)
    row[14 + axis] = std::sqrt(4 * (rank + 2) * greaterOf(variances[lesserOf(axis, rank - 1)], 0.0));
}

/// Writes the table's columns from `sum` to `stddev`.
PORTABLE void writeValues(const RegionRecord& sums, double* row) {
  const bool hasAny = sums.most != 0;
  const double low = row[2] = hasAny ? sums.minimum() : NAN;
  const double high = row[3] = hasAny ? sums.maximum() : NAN;
  if (!std::isfinite(low) || !std::isfinite(high)) {
    // The sign of a NaN that arithmetic makes differs between devices.
    row[1] = hasAny && low != -high ? low + high : NAN;
    row[0] = hasAny ? row[1] : 0;
    row[4] = NAN;
    return;
  }
  const auto count = static_cast<double>(sums.valueCount);
  const double unit = std::ldexp(1.0, sums.stepExponent());
  const Uint128 steps = sums.steps[0].value();
  row[0] = low * count + doubleOf(steps) * unit;
  row[1] = low + doubleOf(steps) / count * unit;
  row[4] = std::sqrt(greaterOf(covarianceOf(sums.steps[1].value(), steps, steps, sums.valueCount), 0.0)) * unit;
}

}  // namespace inventor_cuda::algorithms
